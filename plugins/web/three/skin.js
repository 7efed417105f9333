// The box around a SkinnedMesh, from its bones as they stand.

import { addMovedByProduct, isEmpty, isIdentity, multiply, newMatrix, REACH } from '../core/box.js';
import { JOINT_MISSING } from '../core/problems.js';

/** @typedef {import('../core/box.js').Box} Box */

export const IDENTITY = newMatrix();
const outFromBones = newMatrix();
const outFromJoint = newMatrix();
const jointFromGeometry = newMatrix();

/** Weights whose sum is this close to 1 are covered by the rounding pad. */
const SUM_TOLERANCE = 4e-7;

/**
 * Fills the empty `box` with the posed mesh. Returns why that cannot be done, or null.
 * @param {Box} box @param {import('three').SkinnedMesh} mesh
 * @param {import('../core/joint-boxes.js').JointBoxes} boxes
 * @param {import('../core/box.js').Extents} extents The joint boxes, morphed.
 * @param {number[]} outFromMesh Takes the mesh's own space to that of `box`.
 */
export function addSkinned(box, mesh, boxes, extents, outFromMesh) {
  if (!mesh.skeleton) return 'it is bound to no skeleton';
  // The skeleton's `boneMatrices` are a frame old when culling runs, so they are not used.
  const { bones, boneInverses } = mesh.skeleton;
  if (boxes.jointCount > bones.length || boxes.jointCount > boneInverses.length) {
    return JOINT_MISSING;
  }

  const bind = mesh.bindMatrix.elements;
  multiply(outFromBones, outFromMesh, mesh.bindMatrixInverse.elements);
  // Both are the identity for an attached mesh from a glTF file, which leaves one product a joint.
  const hasBind = !isIdentity(bind);
  const hasOut = !isIdentity(outFromBones);
  const { joints, weightSums } = boxes;
  for (let slot = 0; slot < joints.length; slot++) {
    const bone = bones[joints[slot]];
    let pose = bone ? bone.matrixWorld.elements : IDENTITY;
    /** @type {number[]} */
    let inverse = boneInverses[joints[slot]].elements;
    if (hasOut) pose = multiply(outFromJoint, outFromBones, pose);
    if (hasBind) inverse = multiply(jointFromGeometry, inverse, bind);
    addMovedByProduct(box, pose, inverse, extents, 6 * slot);
  }

  if (weightSums[0] < 1 - SUM_TOLERANCE || weightSums[1] > 1 + SUM_TOLERANCE) {
    scaleByWeightSums(box, weightSums, outFromMesh);
  }
  // The shader passes through the spaces of the bones and of the mesh, and rounds in both.
  for (let i = 12; i < 15; i++) {
    const reach = Math.abs(outFromMesh[i]) + Math.abs(outFromBones[i]);
    if (reach > box[REACH]) box[REACH] = reach;
  }
  return null;
}

/**
 * Weights that do not add up to 1 scale a vertex by their sum. The shader scales it about the
 * mesh's origin, and raycasts about the origin of the bones' space. The box covers both.
 * @param {Box} box @param {Float64Array} sums @param {number[]} outFromMesh
 */
function scaleByWeightSums(box, sums, outFromMesh) {
  if (isEmpty(box)) box.fill(0, 0, 6); // No vertex has any weight.
  for (let axis = 0; axis < 3; axis++) {
    let low = Infinity;
    let high = -Infinity;
    for (let i = 0; i < 4; i++) {
      const origin = (i < 2 ? outFromMesh : outFromBones)[12 + axis];
      low = Math.min(low, origin + sums[i & 1] * (box[axis] - origin));
      high = Math.max(high, origin + sums[i & 1] * (box[axis + 3] - origin));
    }
    box[axis] = low;
    box[axis + 3] = high;
  }
}
