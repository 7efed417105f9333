// What is measured of a BufferGeometry. It depends on nothing else, so clones share it.

import { JointBoxes } from '../core/joint-boxes.js';
import { MorphBlend, MorphTarget } from '../core/morphs.js';
import { DATA_NOT_KEPT, MORPH_NOT_FINITE } from '../core/problems.js';
import { packed, readSkin, Stamp } from './attributes.js';

/** @typedef {import('three').BufferGeometry} Geometry */
/** @typedef {import('./attributes.js').Attribute} Attribute */

/** @type {WeakMap<Geometry, Measured>} */
const skinned = new WeakMap();
/** @type {WeakMap<Geometry, Measured>} */
const unskinned = new WeakMap();

/**
 * The measurements of `geometry`, taken again if it has been edited.
 * @param {Geometry} geometry @param {boolean} isSkinned
 */
export function measure(geometry, isSkinned) {
  const cache = isSkinned ? skinned : unskinned;
  let measured = cache.get(geometry);
  if (measured === undefined || !measured.isCurrent(geometry)) {
    measured = new Measured(geometry, isSkinned);
    cache.set(geometry, measured);
  }
  return measured;
}

export class Measured {
  /** @param {Geometry} geometry @param {boolean} isSkinned */
  constructor(geometry, isSkinned) {
    const { position, skinIndex, skinWeight } = geometry.attributes;
    this.isSkinned = isSkinned;
    this.position = new Stamp(position);
    this.skinIndex = new Stamp(skinIndex);
    this.skinWeight = new Stamp(skinWeight);
    this.areMorphsRelative = geometry.morphTargetsRelative;
    this.morphCount = geometry.morphAttributes.position?.length ?? 0;

    const problem = findUnreadable(geometry, isSkinned);
    /** @type {import('../core/joint-boxes.js').Vertices} */
    const vertices = { count: 0, positions: [], skin: null };
    if (position && !problem) {
      vertices.count = position.count;
      vertices.positions = packed(position, 3);
      if (isSkinned) vertices.skin = readSkin(skinIndex, skinWeight);
    }
    this.boxes = new JointBoxes(vertices);
    this.problem = problem ?? this.boxes.problem;

    // A face has dozens of targets and uses few, so each is measured when it first has weight.
    this.vertices = this.morphCount > 0 ? vertices : null;
    /** @type {({ stamp: Stamp, target: MorphTarget } | null)[]} */
    this.morphs = new Array(this.morphCount).fill(null);
    this.blend = new MorphBlend(this.boxes, this.morphCount);
  }

  /** @param {Geometry} geometry */
  isCurrent({ attributes, morphAttributes, morphTargetsRelative }) {
    return (
      this.position.matches(attributes.position) &&
      (!this.isSkinned ||
        (this.skinIndex.matches(attributes.skinIndex) &&
          this.skinWeight.matches(attributes.skinWeight))) &&
      this.morphCount === (morphAttributes.position?.length ?? 0) &&
      this.areMorphsRelative === morphTargetsRelative
    );
  }

  /** Whether any target that has been measured has changed since. @param {Geometry} geometry */
  hasEditedMorphs({ morphAttributes }) {
    for (let i = 0; i < this.morphCount; i++) {
      if (this.morphs[i]?.stamp.matches(morphAttributes.position?.[i]) === false) return true;
    }
    return false;
  }

  /**
   * Sets `blend` to the weights that begin at `start`. Returns why they have no bound, or null.
   * @param {Geometry} geometry @param {ArrayLike<number> | undefined} weights @param {number} start
   */
  setMorphWeights(geometry, weights, start) {
    const { blend, morphs, vertices } = this;
    blend.count = 0;
    if (vertices === null || !weights) return null;
    const attributes = /** @type {Attribute[]} */ (geometry.morphAttributes.position);
    for (let i = 0, count = Math.min(morphs.length, weights.length - start); i < count; i++) {
      if (weights[start + i] === 0) continue;
      let morph = morphs[i];
      if (morph === null || !morph.stamp.matches(attributes[i])) {
        if (!attributes[i].array) return DATA_NOT_KEPT;
        const values = packed(attributes[i], 3);
        const target = new MorphTarget(this.boxes, vertices, values, this.areMorphsRelative);
        morph = morphs[i] = { stamp: new Stamp(attributes[i]), target };
      }
      if (!morph.target.isFinite) return MORPH_NOT_FINITE;
      blend.targets[blend.count] = morph.target;
      blend.weights[blend.count++] = weights[start + i];
    }
    return null;
  }
}

/** @param {Geometry} geometry @param {boolean} isSkinned */
function findUnreadable({ attributes: { position, skinIndex, skinWeight } }, isSkinned) {
  if (!position) return null;
  if (!position.array) return DATA_NOT_KEPT;
  if (!isSkinned) return null;
  if (skinIndex?.itemSize !== 4 || skinWeight?.itemSize !== 4) {
    return 'it needs the attributes skinIndex and skinWeight, with four numbers a vertex';
  }
  return skinIndex.array && skinWeight.array ? null : DATA_NOT_KEPT;
}
