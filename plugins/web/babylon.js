// cullproof/babylon: bounds that are right in any pose. types/babylon.d.ts documents the export.

import { LiveScene } from './babylon/live-scene.js';

/** @type {WeakMap<object, () => void>} */
const uninstallers = new WeakMap();

/** @type {typeof import('./types/babylon.js').install} */
export function install(scene) {
  if (!scene?.onBeforeActiveMeshesEvaluationObservable) {
    throw new TypeError('cullproof: install(scene) needs a Babylon.js Scene');
  }
  const installed = uninstallers.get(scene);
  if (installed) return installed;

  const live = new LiveScene(/** @type {import('@babylonjs/core').Scene} */ (scene));
  function uninstall() {
    if (uninstallers.get(scene) !== uninstall) return;
    uninstallers.delete(scene);
    live.restore();
  }
  uninstallers.set(scene, uninstall);
  return uninstall;
}
