// cullproof/three: bounds that are right in any pose. types/three.d.ts documents both exports.

import { Patches } from './core/patches.js';
import { patchCulling } from './three/culling.js';
import { patchRaycasts } from './three/raycasts.js';

export { liveBounds } from './three/bounds.js';

const CLASSES = /** @type {const} */ ([
  'Box3',
  'Frustum',
  'InstancedMesh',
  'Material',
  'Mesh',
  'SkinnedMesh',
  'Sphere',
]);

/** Keyed by a class, since `three` and `three/webgpu` share theirs. @type {WeakMap<object, () => void>} */
const uninstallers = new WeakMap();

/** @type {typeof import('./types/three.js').install} */
export function install(classes) {
  const missing = CLASSES.filter((name) => typeof classes?.[name] !== 'function');
  if (missing.length > 0) {
    throw new TypeError(
      `cullproof: install(THREE) was not given ${missing.join(', ')}. ` +
        "Pass it the result of `import * as THREE from 'three'`.",
    );
  }
  const THREE = /** @type {typeof import('three')} */ (classes);
  const installed = uninstallers.get(THREE.Frustum);
  if (installed) return installed;

  const patches = new Patches();
  patchCulling(THREE, patches);
  patchRaycasts(THREE, patches);

  function uninstall() {
    if (!patches.isActive) return;
    patches.undo();
    uninstallers.delete(THREE.Frustum);
  }
  uninstallers.set(THREE.Frustum, uninstall);
  return uninstall;
}
