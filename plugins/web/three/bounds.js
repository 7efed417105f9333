// The world box of a three.js mesh, in the shader's order: morph, skin, instance, place.

import { addMoved, clear, isEmpty, isSound, move, newBox, pad, toExtents } from '../core/box.js';
import { POSE_NOT_FINITE, warnOnce } from '../core/problems.js';
import { measure } from './geometry.js';
import { measureInstances } from './instances.js';
import { addSkinned, IDENTITY } from './skin.js';

/** @typedef {import('../core/box.js').Box} Box */
/**
 * A mesh, line or point cloud of any class.
 * @typedef {import('three').Mesh & { isSkinnedMesh?: boolean, isInstancedMesh?: boolean }} Drawable
 */

const shape = new Float64Array(6);

/** Whether the stock bounds of `object` can go stale. @param {Drawable} object */
export function needsLiveBounds(object) {
  if (object.isSkinnedMesh === true || object.isInstancedMesh === true) return true;
  return Boolean(object.morphTargetInfluences) && Boolean(object.geometry.morphAttributes.position);
}

/**
 * Fills `box` with the world box of `mesh`. Returns false, and says why once, if it has none.
 * @param {Drawable} mesh @param {Box} box
 */
export function findWorldBox(mesh, box) {
  clear(box);
  const problem = gather(mesh, box) ?? (isSound(box) ? null : POSE_NOT_FINITE);
  if (problem !== null) {
    warnOnce(mesh, problem);
    return false;
  }
  pad(box);
  return true;
}

/** @param {Drawable} mesh @param {Box} box @returns {string | null} */
function gather(mesh, box) {
  const { geometry } = mesh;
  const isSkinned = mesh.isSkinnedMesh === true;
  const isInstanced = mesh.isInstancedMesh === true;
  const world = mesh.matrixWorld.elements;

  const measured = measure(geometry, isSkinned);
  let problem =
    measured.problem ?? measured.setMorphWeights(geometry, mesh.morphTargetInfluences, 0);
  if (problem !== null) return problem;
  const extents = measured.blend.extents(false);

  const outFromMesh = isInstanced ? IDENTITY : world;
  if (isSkinned) {
    const skinned = /** @type {import('three').SkinnedMesh} */ (mesh);
    problem = addSkinned(box, skinned, measured.boxes, extents, outFromMesh);
  } else if (extents.length > 0) {
    addMoved(box, outFromMesh, 0, extents, 0);
  }
  if (problem !== null || !isInstanced || isEmpty(box) || !isSound(box)) return problem;

  pad(box);
  toExtents(box, shape);
  const instanced = /** @type {import('three').InstancedMesh} */ (mesh);
  const instances = measureInstances(instanced, measured, shape);
  box.set(instances.box);
  move(box, world);
  return instances.problem;
}

const found = newBox();

/** @type {typeof import('../types/three.js').liveBounds} */
export function liveBounds(mesh, box) {
  if (!mesh?.geometry?.attributes) {
    throw new TypeError('cullproof: liveBounds(mesh, box) needs a mesh, line or point cloud');
  }
  if (!box?.min) throw new TypeError('cullproof: liveBounds(mesh, box) needs a THREE.Box3 to fill');
  if (!findWorldBox(/** @type {Drawable} */ (mesh), found)) {
    found.fill(-Infinity, 0, 3).fill(Infinity, 3, 6);
  }
  const { min, max } = box;
  min.x = found[0];
  min.y = found[1];
  min.z = found[2];
  max.x = found[3];
  max.y = found[4];
  max.z = found[5];
  return box;
}
