// The box of a Babylon.js mesh in its own space, in the shader's order: morph, skin, thin instance.
//
// The shader divides by the sum of a vertex's skin weights, so that sum need not be 1.

import { addMoved, clear, isEmpty, isSound, pad, toExtents } from '../core/box.js';
import { JOINT_MISSING, POSE_NOT_FINITE } from '../core/problems.js';

/** @typedef {import('../core/box.js').Box} Box */
/** @typedef {import('@babylonjs/core').Mesh} Mesh */
/** @typedef {import('./geometry.js').Geometries} Geometries */

export const IDENTITY = Float32Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
/** How many morph targets are drawn where they are vertex attributes, as against a texture. */
const ATTRIBUTE_TARGET_LIMIT = 8;
const shape = new Float64Array(6);

/**
 * The mesh whose geometry, skeleton and morphs are drawn for `mesh`, or null if it has neither.
 * @param {import('@babylonjs/core').AbstractMesh} mesh
 */
export function deformedSource(mesh) {
  const instance = /** @type {import('@babylonjs/core').InstancedMesh} */ (mesh);
  const source = /** @type {Mesh} */ (instance.sourceMesh ?? mesh);
  return (source.skeleton || source.morphTargetManager) && source.geometry ? source : null;
}

/**
 * Fills `box` with `source` and its levels of detail, which are all culled by one box.
 * Returns why that cannot be done, or null.
 * @param {Box} box @param {Mesh} source @param {Geometries} geometries
 * @param {boolean} isOutsideRender Whether the pose may have changed within this render id.
 */
export function findLocalBox(box, source, geometries, isOutsideRender) {
  clear(box);
  let problem = addPosed(box, source, geometries, isOutsideRender);
  const levels = source.getLODLevels();
  for (let i = 0; i < levels.length; i++) {
    const { mesh } = levels[i];
    if (mesh) problem ??= addPosed(box, mesh, geometries, isOutsideRender);
  }
  if (problem !== null) return problem;
  if (!isSound(box)) return POSE_NOT_FINITE;
  if (isEmpty(box)) box.fill(0, 0, 6); // The engine has no empty box.
  pad(box);
  return null;
}

/**
 * @param {Box} box @param {Mesh} mesh @param {Geometries} geometries
 * @param {boolean} isOutsideRender
 */
function addPosed(box, mesh, geometries, isOutsideRender) {
  const { geometry, morphTargetManager } = mesh;
  if (!geometry?.isReady() || geometry.getTotalVertices() === 0) return null;
  if (mesh.bakedVertexAnimationManager?.isEnabled) return 'its pose is baked into a texture';
  const skeleton = isSkinned(mesh) ? mesh.skeleton : null;

  const measured = geometries.measure(mesh, geometry, skeleton !== null);
  const problem = measured.problem ?? measured.setMorphWeights(morphTargetManager);
  if (problem !== null) return problem;
  const { blend, boxes } = measured;
  const extents = blend.extents(blend.count > 0 && mayDropTargets(mesh, blend.count));
  if (skeleton === null) {
    addMoved(box, IDENTITY, 0, extents, 0);
    return null;
  }

  if (blend.count > 0 && !mesh.computeBonesUsingShaders) {
    return 'it is skinned on the CPU and then morphed on the GPU';
  }
  // The engine prepares only the skeletons of meshes that pass the cull.
  skeleton.prepare(isOutsideRender);
  const palette = skeleton.getTransformMatrices(mesh);
  // The palette ends with an identity, for vertices that follow no bone.
  if (boxes.jointCount > skeleton.bones.length + 1) return JOINT_MISSING;
  const { joints } = boxes;
  for (let slot = 0; slot < joints.length; slot++) {
    addMoved(box, palette, 16 * joints[slot], extents, 6 * slot);
  }
  return null;
}

/** @param {Mesh} mesh */
export function isSkinned(mesh) {
  return Boolean(mesh.useBones) && mesh.numBoneInfluencers > 0;
}

/** @param {Mesh} mesh @param {number} count How many targets have influence. */
function mayDropTargets(mesh, count) {
  const manager = /** @type {import('@babylonjs/core').MorphTargetManager} */ (
    mesh.morphTargetManager
  );
  if (manager.supportsPositions === false) return true;
  const limit = manager.isUsingTextureForTargets
    ? manager.numMaxInfluencers
    : ATTRIBUTE_TARGET_LIMIT;
  return limit > 0 && (manager.optimizeInfluencers ? count : manager.numTargets) > limit;
}

/**
 * Replaces `box`, which holds one thin instance of `mesh`, by the box around them all.
 * Returns why that cannot be done, or null.
 * @param {Box} box @param {Mesh} mesh
 */
export function spreadOverThinInstances(box, mesh) {
  const { matrixData, instancesCount } = mesh._thinInstanceDataStorage;
  if (!matrixData) return 'the matrices of its thin instances are only on the GPU';
  toExtents(box, shape);
  clear(box);
  for (let i = 0; i < instancesCount; i++) addMoved(box, matrixData, 16 * i, shape, 0);
  pad(box);
  return isSound(box) ? null : POSE_NOT_FINITE;
}
