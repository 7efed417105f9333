// The frustum test. Every camera of both renderers goes through `Frustum.intersectsObject`.

import { isEmpty, newBox } from '../core/box.js';
import { findWorldBox, needsLiveBounds } from './bounds.js';
import { poseOnLeaving, posesCastersLate } from './late-skeletons.js';

/** @typedef {import('./bounds.js').Drawable} Drawable */
/** @typedef {import('../core/box.js').Box} Box */
/** @typedef {import('three').Frustum} Frustum */

const box = newBox();

/** @param {typeof import('three')} THREE @param {import('../core/patches.js').Patches} patches */
export function patchCulling(THREE, patches) {
  const stockCompileHook = THREE.Material.prototype.onBeforeCompile;

  /** @param {(import('three').Material & Record<string, unknown>) | undefined} material */
  function movesVertices(material) {
    if (!material) return false;
    const { isShaderMaterial, displacementMap, positionNode, vertexNode } = material;
    if (isShaderMaterial || displacementMap || positionNode || vertexNode) return true;
    return material.onBeforeCompile !== stockCompileHook;
  }

  /** Whether the GPU may put vertices where no attribute says. @param {any} mesh */
  function isPlacedByShader({ material, instanceMatrix }) {
    if (instanceMatrix?.isStorageInstancedBufferAttribute) return true;
    return Array.isArray(material) ? material.some(movesVertices) : movesVertices(material);
  }

  /**
   * The renderer sorts by the mesh's sphere, and would pose every vertex to make one.
   * @param {Drawable & { boundingSphere?: import('three').Sphere | null }} mesh
   */
  function giveSphere(mesh) {
    if (mesh.matrixWorld.determinant() === 0) return;
    const world = new THREE.Box3();
    world.min.fromArray(box, 0);
    world.max.fromArray(box, 3);
    const sphere = world.getBoundingSphere(new THREE.Sphere());
    mesh.boundingSphere = sphere.applyMatrix4(mesh.matrixWorld.clone().invert());
  }

  const stock = THREE.Frustum.prototype.intersectsObject;
  const mustPoseCasters = posesCastersLate(THREE.REVISION);

  /** @param {Frustum} frustum @param {Parameters<typeof giveSphere>[0]} mesh */
  function isKept(frustum, mesh) {
    if (!findWorldBox(mesh, box)) return true;
    if (touchesFrustum(box, frustum.planes)) {
      if (mesh.boundingSphere === null) giveSphere(mesh);
      return true;
    }
    // A sphere that its owner made larger, to allow for a shader, must still count.
    return isPlacedByShader(mesh) && stock.call(frustum, mesh);
  }

  /** @this {Frustum} @param {import('three').Object3D} object */
  function intersectsObject(object) {
    const mesh = /** @type {import('three').SkinnedMesh} */ (object);
    if (!patches.isActive || !needsLiveBounds(mesh)) return stock.call(this, object);
    const verdict = isKept(this, mesh);
    if (mustPoseCasters && mesh.castShadow && mesh.isSkinnedMesh)
      poseOnLeaving(this, mesh, verdict);
    return verdict;
  }

  patches.wrap(THREE.Frustum.prototype, 'intersectsObject', () => intersectsObject);
}

/** @param {Box} box @param {import('three').Plane[]} planes Their normals point inward. */
function touchesFrustum(box, planes) {
  if (isEmpty(box)) return false;
  for (let i = 0; i < planes.length; i++) {
    const { x, y, z } = planes[i].normal;
    const deepest = x * box[x > 0 ? 3 : 0] + y * box[y > 0 ? 4 : 1] + z * box[z > 0 ? 5 : 2];
    if (deepest + planes[i].constant < 0) return false;
  }
  return true;
}
