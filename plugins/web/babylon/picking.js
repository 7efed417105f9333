// Picking. The engine tests a ray against triangles at rest, or in the pose that they were loaded in.

import { deformedSource, isSkinned } from './bounds.js';
import { restPositions } from './geometry.js';

/** @typedef {import('@babylonjs/core').AbstractMesh} AbstractMesh */
/** @typedef {import('@babylonjs/core').Mesh} Mesh */
/** @typedef {AbstractMesh['intersects']} Intersects */

/** Reused by every pick. @type {import('@babylonjs/core').Vector3[]} */
const points = [];

/**
 * An `intersects` method that tests the live box, and then the posed triangles.
 * @param {(mesh: AbstractMesh, source: Mesh) => boolean} refresh Brings a mesh's box up to date,
 *   and says whether it holds the mesh.
 * @returns {Intersects}
 */
export function posedIntersects(refresh) {
  /** @this {AbstractMesh} */
  return function intersects(ray, fastCheck, predicate, onlyBounds, world, skipBounds) {
    /** @type {Intersects} */
    const stock = Object.getPrototypeOf(this).intersects;
    const source = deformedSource(this);
    if (source === null || source.bakedVertexAnimationManager?.isEnabled) {
      return stock.call(this, ray, fastCheck, predicate, onlyBounds, world, skipBounds);
    }

    // Bounds are skipped for a thin instance, which the engine has tested itself.
    const isBounded = !skipBounds && refresh(this, source);
    if (isBounded || onlyBounds) {
      const hit = stock.call(this, ray, fastCheck, predicate, true, world, skipBounds);
      if (onlyBounds || !hit.hit) return hit;
    }

    const internals = source._internalAbstractMeshDataInfo;
    const stockPoints = internals._positions;
    internals._positions = posedPoints(source) ?? stockPoints;
    try {
      return stock.call(this, ray, fastCheck, predicate, false, world, !isBounded);
    } finally {
      internals._positions = stockPoints;
    }
  };
}

/** @param {Mesh} mesh */
function posedPoints(mesh) {
  const positions = mesh.getPositionData(isSkinned(mesh), true, restPositions(mesh));
  if (!positions) return null;
  while (3 * points.length < positions.length) points.push(mesh.position.clone());
  for (let i = 0; 3 * i < positions.length; i++) points[i].fromArray(positions, 3 * i);
  return points;
}
