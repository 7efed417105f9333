// The box around all the instances of an InstancedMesh, kept until one of them changes.

import { addMoved, clear, newBox, pad } from '../core/box.js';
import { DATA_NOT_KEPT } from '../core/problems.js';
import { Stamp } from './attributes.js';

/** @typedef {import('three').InstancedMesh} InstancedMesh */
/** @typedef {import('./geometry.js').Measured} Measured */

/** @type {WeakMap<InstancedMesh, Instances>} */
const known = new WeakMap();
/** Spares a look-up for each call in a run of edits. @type {InstancedMesh | null} */
let lastEdited = null;

/** Notes a `setMatrixAt` or `setMorphAt`, which raycasts see at once. @param {InstancedMesh} mesh */
export function markEdited(mesh) {
  if (mesh === lastEdited) return;
  lastEdited = mesh;
  const instances = known.get(mesh);
  if (instances) instances.isEdited = true;
}

/**
 * @param {InstancedMesh} mesh @param {Measured} measured
 * @param {import('../core/box.js').Extents} shape The box around one instance, before its matrix.
 */
export function measureInstances(mesh, measured, shape) {
  lastEdited = null;
  let instances = known.get(mesh);
  if (instances === undefined) {
    instances = new Instances(mesh);
    known.set(mesh, instances);
  }
  instances.refresh(mesh, measured, shape);
  return instances;
}

class Instances {
  /** @param {InstancedMesh} mesh */
  constructor(mesh) {
    /** In the mesh's own space. */
    this.box = newBox();
    /** @type {string | null} */
    this.problem = null;
    this.isEdited = false;

    // What the box was measured from.
    this.matrices = new Stamp(mesh.instanceMatrix);
    this.count = -1;
    this.shape = new Float64Array(6);
    /** @type {Measured | null} */
    this.measured = null;
    this.morphTexture = mesh.morphTexture;
    this.morphVersion = 0;
  }

  /** @param {InstancedMesh} mesh @param {Measured} measured @param {Float64Array} shape */
  refresh(mesh, measured, shape) {
    const { instanceMatrix, morphTexture, count } = mesh;
    const morphVersion = morphTexture ? morphTexture.version : 0;
    let isSame =
      this.matrices.matches(instanceMatrix) &&
      this.count === count &&
      this.measured === measured &&
      this.morphTexture === morphTexture &&
      this.morphVersion === morphVersion;
    for (let i = 0; i < 6; i++) isSame &&= this.shape[i] === shape[i];
    if (isSame && !this.isEdited && !(morphTexture && measured.hasEditedMorphs(mesh.geometry))) {
      return;
    }

    // Until `needsUpdate` is set, the GPU draws edited instances where they were, so the box only grows.
    if (!isSame) clear(this.box);
    if (this.matrices.attribute !== instanceMatrix) this.matrices = new Stamp(instanceMatrix);
    this.matrices.version = this.matrices.buffer?.version;
    this.count = count;
    this.shape.set(shape);
    this.measured = measured;
    this.morphTexture = morphTexture;
    this.morphVersion = morphVersion;
    this.isEdited = false;
    this.problem = this.#gather(mesh, measured);
  }

  /** @param {InstancedMesh} mesh @param {Measured} measured */
  #gather({ instanceMatrix, morphTexture, geometry }, measured) {
    const matrices = instanceMatrix.array;
    if (!matrices) return DATA_NOT_KEPT;
    const count = Math.min(this.count, instanceMatrix.count);
    const image = morphTexture && measured.morphCount > 0 ? morphTexture.image : null;
    if (image && measured.isSkinned)
      return 'it has both a skin and morph weights for each instance';
    for (let i = 0; i < count; i++) {
      /** @type {Float64Array} */
      let shape = this.shape;
      if (image?.data) {
        // Each instance has a row: the weight of the base shape, then those of the targets.
        const problem = measured.setMorphWeights(geometry, image.data, i * image.width + 1);
        if (problem !== null) return problem;
        shape = measured.blend.extents(false);
      }
      addMoved(this.box, matrices, 16 * i, shape, 0);
    }
    pad(this.box);
    return null;
  }
}
