// What is measured of a Babylon.js Geometry. Clones and instances share it.

import { JointBoxes } from '../core/joint-boxes.js';
import { MorphBlend, MorphTarget } from '../core/morphs.js';
import { DATA_NOT_KEPT, MORPH_NOT_FINITE } from '../core/problems.js';

/** @typedef {import('@babylonjs/core').Geometry} Geometry */
/** @typedef {import('@babylonjs/core').Mesh} Mesh */
/** @typedef {import('@babylonjs/core').MorphTargetManager} MorphTargetManager */

const SKIN_KINDS = ['matricesIndices', 'matricesWeights'];
const KINDS = new Set(['position', ...SKIN_KINDS, ...SKIN_KINDS.map((kind) => `${kind}Extra`)]);

/** One scene's geometries. They have no version number, so each is watched for edits. */
export class Geometries {
  /** @type {WeakMap<Geometry, Watch>} */
  #watches = new WeakMap();

  /**
   * The measurements of the geometry of `mesh`, taken again if it has been edited.
   * @param {Mesh} mesh @param {Geometry} geometry @param {boolean} isSkinned
   */
  measure(mesh, geometry, isSkinned) {
    let watch = this.#watches.get(geometry);
    if (watch === undefined || geometry.onGeometryUpdated !== watch.listener) {
      watch = new Watch(geometry);
      this.#watches.set(geometry, watch);
    }
    const data = geometry.getVertexBuffer('position')?.getData();
    if (data !== watch.data) watch.forget(data);
    if (isSkinned) watch.skinned ??= new Measured(mesh, geometry, true);
    else watch.unskinned ??= new Measured(mesh, geometry, false);
    return /** @type {Measured} */ (isSkinned ? watch.skinned : watch.unskinned);
  }

  /** @param {Geometry} geometry */
  release(geometry) {
    const watch = this.#watches.get(geometry);
    if (watch && geometry.onGeometryUpdated === watch.listener) {
      geometry.onGeometryUpdated = watch.previousListener;
    }
    this.#watches.delete(geometry);
  }
}

class Watch {
  /** @param {Geometry} geometry */
  constructor(geometry) {
    /** @type {Measured | null} */
    this.skinned = null;
    /** @type {Measured | null} */
    this.unskinned = null;
    /** The position buffer's data, which can be replaced without an event. @type {unknown} */
    this.data = null;
    this.previousListener = geometry.onGeometryUpdated;
    /** @type {Geometry['onGeometryUpdated']} */
    this.listener = (edited, kind) => {
      if (kind === undefined || KINDS.has(kind)) this.forget(null);
      this.previousListener?.call(edited, edited, kind);
    };
    geometry.onGeometryUpdated = this.listener;
  }

  /** @param {unknown} data */
  forget(data) {
    this.skinned = this.unskinned = null;
    this.data = data;
  }
}

/**
 * The positions before skinning. Skinning on the CPU overwrites the geometry's own.
 * @param {Mesh} mesh
 */
export function restPositions(mesh) {
  /** @type {Float32Array | null | undefined} */
  const saved = mesh.computeBonesUsingShaders
    ? null
    : Reflect.get(mesh, '_internalMeshDataInfo')?._sourcePositions;
  return saved ?? mesh.geometry?.getVerticesData('position') ?? null;
}

class Measured {
  /** @param {Mesh} mesh @param {Geometry} geometry @param {boolean} isSkinned */
  constructor(mesh, geometry, isSkinned) {
    const positions = restPositions(mesh);
    const skin = isSkinned ? readSkin(geometry) : null;
    const isReadable = positions !== null && (skin !== null || !isSkinned);
    const count = isReadable ? geometry.getTotalVertices() : 0;
    /** @type {import('../core/joint-boxes.js').Vertices} */
    this.vertices = { count, positions: positions ?? [], skin };
    this.boxes = new JointBoxes(this.vertices);
    this.problem = isReadable ? this.boxes.problem : DATA_NOT_KEPT;
    this.blend = new MorphBlend(this.boxes, 0);
    /** By their positions, which cloned targets share. @type {WeakMap<object, MorphTarget>} */
    this.morphs = new WeakMap();
    /** The texture that each manager had when last seen. @type {WeakMap<object, unknown>} */
    this.uploads = new WeakMap();
  }

  /**
   * Sets `blend` to the manager's influences. Returns why they have no bound, or null.
   * @param {MorphTargetManager | null} manager
   */
  setMorphWeights(manager) {
    this.blend.count = 0;
    if (!manager) return null;
    const { numTargets } = manager;
    if (numTargets > this.blend.weights.length) this.blend = new MorphBlend(this.boxes, numTargets);
    this.#forgetEditedMorphs(manager);

    const { blend } = this;
    for (let i = 0; i < numTargets; i++) {
      const target = manager.getTarget(i);
      const positions = target.getPositions();
      if (target.influence === 0 || !positions) continue;
      let morph = this.morphs.get(positions);
      if (morph === undefined) {
        morph = new MorphTarget(this.boxes, this.vertices, positions, false);
        this.morphs.set(positions, morph);
      }
      if (!morph.isFinite) return MORPH_NOT_FINITE;
      blend.targets[blend.count] = morph;
      blend.weights[blend.count++] = target.influence;
    }
    return null;
  }

  /**
   * A target that is edited in place reaches the GPU by `synchronize()`, which makes a new texture.
   * @param {MorphTargetManager} manager
   */
  #forgetEditedMorphs(manager) {
    const upload = this.uploads.get(manager);
    if (upload === manager._targetStoreTexture) return;
    if (upload !== undefined) this.morphs = new WeakMap();
    this.uploads.set(manager, manager._targetStoreTexture);
  }
}

/** @param {Geometry} geometry @returns {import('../core/joint-boxes.js').Skin | null} */
function readSkin(geometry) {
  const [joints, weights] = SKIN_KINDS.map((kind) => geometry.getVerticesData(kind));
  if (!joints || !weights) return null;
  const [moreJoints, moreWeights] = SKIN_KINDS.map((kind) =>
    geometry.getVerticesData(`${kind}Extra`),
  );
  if (!moreJoints || !moreWeights) return { influences: 4, joints, weights, weightUnit: 1 };
  return {
    influences: 8,
    joints: zip(joints, moreJoints),
    weights: zip(weights, moreWeights),
    weightUnit: 1,
  };
}

/** Four numbers from each in turn. @param {ArrayLike<number>} first @param {ArrayLike<number>} second */
function zip(first, second) {
  const both = new Float32Array(2 * first.length);
  for (let i = 0; i < first.length; i++) {
    const at = 2 * i - (i % 4);
    both[at] = first[i];
    both[at + 4] = second[i];
  }
  return both;
}
