// Raycasts. The engine poses each triangle rightly, but first tests the ray against stale bounds.
// The ray is tested against the live box instead, and the stale bounds are set aside for the call.

import { isEmpty, newBox } from '../core/box.js';
import { findWorldBox, needsLiveBounds } from './bounds.js';
import { measure } from './geometry.js';
import { markEdited } from './instances.js';

/** @typedef {import('three').Raycaster} Raycaster */
/** @typedef {import('three').Intersection[]} Hits */
/** @typedef {import('three').InstancedMesh} InstancedMesh */
/** @typedef {{ boundingSphere: import('three').Sphere | null, boundingBox: import('three').Box3 | null }} Bounded */

const box = newBox();

/** @param {typeof import('three')} THREE @param {import('../core/patches.js').Patches} patches */
export function patchRaycasts(THREE, patches) {
  const everywhere = new THREE.Sphere(undefined, Infinity);
  const worldBox = new THREE.Box3();
  const restSphere = new THREE.Sphere();

  /** @param {import('./bounds.js').Drawable} mesh @param {Raycaster} raycaster */
  function mayHit(mesh, raycaster) {
    if (!findWorldBox(mesh, box)) return true;
    worldBox.min.fromArray(box, 0);
    worldBox.max.fromArray(box, 3);
    return !isEmpty(box) && raycaster.ray.intersectsBox(worldBox);
  }

  for (const { prototype } of [THREE.Mesh, THREE.SkinnedMesh]) {
    patches.wrap(
      /** @type {import('three').Mesh} */ (prototype),
      'raycast',
      (stock) =>
        /** @this {import('three').Mesh} */
        function raycast(raycaster, hits) {
          if (!patches.isActive || !needsLiveBounds(this)) return stock.call(this, raycaster, hits);
          if (!mayHit(this, raycaster)) return;
          const holder = prototype === THREE.Mesh.prototype ? this.geometry : this;
          return withBounds(/** @type {Bounded} */ (holder), everywhere, () =>
            stock.call(this, raycaster, hits),
          );
        },
    );
  }

  /**
   * The engine's own loop leaves morphs out.
   * @param {InstancedMesh} mesh @param {Raycaster} raycaster @param {Hits} hits
   */
  function raycastMorphedInstances(mesh, raycaster, hits) {
    const one = new THREE.Mesh(mesh.geometry, mesh.material);
    if (!mesh.morphTexture) one.morphTargetInfluences = mesh.morphTargetInfluences;
    for (let instanceId = 0; instanceId < mesh.count; instanceId++) {
      mesh.getMatrixAt(instanceId, one.matrixWorld);
      one.matrixWorld.premultiply(mesh.matrixWorld);
      if (mesh.morphTexture) mesh.getMorphAt(instanceId, one);
      const first = hits.length;
      one.raycast(raycaster, hits);
      for (let i = first; i < hits.length; i++)
        Object.assign(hits[i], { object: mesh, instanceId });
    }
  }

  /** @type {InstancedMesh} */
  const instanced = THREE.InstancedMesh.prototype;
  patches.wrap(
    instanced,
    'raycast',
    (stock) =>
      /** @this {InstancedMesh} */
      function raycast(raycaster, hits) {
        if (!patches.isActive) return stock.call(this, raycaster, hits);
        if (!mayHit(this, raycaster)) return;
        const { boxes, problem, morphCount } = measure(this.geometry, false);
        if (morphCount > 0 && (this.morphTexture || this.morphTargetInfluences)) {
          return raycastMorphedInstances(this, raycaster, hits);
        }
        const cast = () => withBounds(this, everywhere, () => stock.call(this, raycaster, hits));
        if (problem !== null) return cast();

        // Each instance is tested against the geometry's bounds, which an edit leaves stale too.
        restSphere.center.fromArray(boxes.extents, 0);
        // The engine scales a radius by the matrix's longest column, up to root 3 short under shear.
        restSphere.radius = Math.hypot(...boxes.extents.subarray(3)) * Math.sqrt(3);
        return withBounds(this.geometry, restSphere, cast);
      },
  );

  for (const name of /** @type {const} */ (['setMatrixAt', 'setMorphAt'])) {
    if (!instanced[name]) continue; // three.js 0.160 has no morphs for each instance.
    patches.wrap(
      instanced,
      name,
      (stock) =>
        /** @this {InstancedMesh} @param {number} index @param {any} value */
        function set(index, value) {
          if (patches.isActive) markEdited(this);
          return stock.call(this, index, value);
        },
    );
  }
}

/**
 * Calls `cast` while `holder` has `sphere` for its only bounds.
 * @param {Bounded} holder @param {import('three').Sphere} sphere @param {() => void} cast
 */
function withBounds(holder, sphere, cast) {
  const { boundingSphere, boundingBox } = holder;
  holder.boundingSphere = sphere;
  holder.boundingBox = null;
  try {
    return cast();
  } finally {
    holder.boundingSphere = boundingSphere;
    holder.boundingBox = boundingBox;
  }
}
