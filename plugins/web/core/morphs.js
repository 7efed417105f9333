// How morph targets move the faces of the joint boxes, for weights of any size and sign.
//
// Along one axis, let p be the positions and d(i) the offsets of target i, negated if its weight
// is negative. Let w(i) be the weights' sizes, and S their sum, or 1 if that is more. Then
//
//   max(p + sum of w d)  <=  max p  +  sum of w (shift / S + offset (1 - 1 / S))
//
// where shift = max(p + d) - max p, and offset = max d. Up to S = 1 the shape is a mean of the
// targets, so the faces follow theirs. Beyond that, each face moves as the fastest vertex does.

import { ROUNDING } from './box.js';
import { addPoint, emptyCorners } from './joint-boxes.js';

/** @typedef {import('./joint-boxes.js').JointBoxes} JointBoxes */
/** @typedef {import('./joint-boxes.js').Vertices} Vertices */

// Where the four boxes that are gathered for each joint start.
const [UNMOVED, FORWARD, BACKWARD, OFFSETS] = [0, 6, 12, 18];
const ROW = 24;
/** Up to this sum of weights, the rounding pad of the finished box covers the morphs too. */
const SUM_WITHIN_PAD = 4;

/** One target, measured. It keeps nothing of the vertices. */
export class MorphTarget {
  /**
   * @param {JointBoxes} boxes @param {Vertices} vertices
   * @param {ArrayLike<number>} values Three numbers a vertex.
   * @param {boolean} areOffsets Whether `values` are offsets, as against positions.
   */
  constructor(boxes, vertices, values, areOffsets) {
    const corners = emptyCorners(4 * boxes.jointCount);
    // In glTF, all of a mesh's primitives have each target, though it may move only one of them.
    this.isFinite =
      movesNothing(vertices, values, areOffsets) || gather(corners, vertices, values, areOffsets);

    const slots = [];
    for (let slot = 0; slot < boxes.joints.length; slot++) {
      if (corners[ROW * boxes.joints[slot] + OFFSETS] < Infinity) slots.push(slot);
    }
    /** The joint boxes that it moves. */
    this.slots = new Int32Array(slots);
    /** For each: the six faces' shifts, then their offsets; and both again for a negative weight. */
    this.rows = new Float64Array(ROW * slots.length);
    for (let i = 0; i < slots.length; i++) {
      const from = ROW * boxes.joints[slots[i]];
      fillRow(this.rows, ROW * i, corners, from, boxes.extents, 6 * slots[i]);
    }
  }
}

/**
 * @param {Float64Array} rows @param {number} row
 * @param {Float64Array} corners @param {number} from Where one joint's four boxes start.
 * @param {Float64Array} extents @param {number} at Where its box at rest starts.
 */
function fillRow(rows, row, corners, from, extents, at) {
  // A vertex that the target leaves alone has an offset of 0.
  if (corners[from + UNMOVED] < Infinity) addPoint(corners, from + OFFSETS, 0, 0, 0);
  for (let axis = 0; axis < 3; axis++) {
    const low = from + axis;
    const high = low + 3;
    const restLow = extents[at + axis] - extents[at + axis + 3];
    const restHigh = extents[at + axis] + extents[at + axis + 3];
    const i = row + axis;
    rows[i] = Math.min(corners[low + UNMOVED], corners[low + FORWARD]) - restLow;
    rows[i + 3] = Math.max(corners[high + UNMOVED], corners[high + FORWARD]) - restHigh;
    rows[i + 6] = corners[low + OFFSETS];
    rows[i + 9] = corners[high + OFFSETS];
    rows[i + 12] = Math.min(corners[low + UNMOVED], corners[low + BACKWARD]) - restLow;
    rows[i + 15] = Math.max(corners[high + UNMOVED], corners[high + BACKWARD]) - restHigh;
    rows[i + 18] = -corners[high + OFFSETS];
    rows[i + 21] = -corners[low + OFFSETS];
  }
}

/** @param {Vertices} vertices @param {ArrayLike<number>} values @param {boolean} areOffsets */
function movesNothing({ count, positions }, values, areOffsets) {
  for (let i = 0; i < 3 * count; i++) {
    if (values[i] !== (areOffsets ? 0 : positions[i])) return false;
  }
  return true;
}

/**
 * Fills each joint's four boxes. Returns whether all the offsets are finite.
 * @param {Float64Array} corners @param {Vertices} vertices
 * @param {ArrayLike<number>} values @param {boolean} areOffsets
 */
function gather(corners, { count, positions, skin }, values, areOffsets) {
  const influences = skin === null ? 1 : skin.influences;
  for (let vertex = 0; vertex < count; vertex++) {
    const x = positions[3 * vertex];
    const y = positions[3 * vertex + 1];
    const z = positions[3 * vertex + 2];
    const dx = values[3 * vertex] - (areOffsets ? 0 : x);
    const dy = values[3 * vertex + 1] - (areOffsets ? 0 : y);
    const dz = values[3 * vertex + 2] - (areOffsets ? 0 : z);
    const isMoved = dx !== 0 || dy !== 0 || dz !== 0;
    if (isMoved && !Number.isFinite(dx + dy + dz)) return false;
    for (let i = vertex * influences, end = i + influences; i < end; i++) {
      if (skin !== null && skin.weights[i] === 0) continue;
      const at = skin === null ? 0 : ROW * (skin.joints[i] | 0);
      if (isMoved) {
        addPoint(corners, at + FORWARD, x + dx, y + dy, z + dz);
        addPoint(corners, at + BACKWARD, x - dx, y - dy, z - dz);
        addPoint(corners, at + OFFSETS, dx, dy, dz);
      } else {
        addPoint(corners, at + UNMOVED, x, y, z);
      }
    }
  }
  return true;
}

/** The targets that have weight at this moment, and the joint boxes under them. */
export class MorphBlend {
  /** @param {JointBoxes} boxes @param {number} capacity How many targets there are. */
  constructor(boxes, capacity) {
    this.boxes = boxes;
    /** The caller sets the first `count` of the targets and their weights. */
    this.count = 0;
    /** @type {MorphTarget[]} */
    this.targets = new Array(capacity).fill(null);
    this.weights = new Float64Array(capacity);
    this.morphed = new Float64Array(boxes.extents.length);
  }

  /**
   * The joint boxes under this blend, good until the next call.
   * @param {boolean} mayDropTargets Whether the engine may leave any of the targets out.
   * @returns {import('./box.js').Extents}
   */
  extents(mayDropTargets) {
    const { count, targets, weights, morphed } = this;
    const rest = this.boxes.extents;
    if (count === 0) return rest;

    let sum = 0;
    for (let i = 0; i < count; i++) sum += Math.abs(weights[i]);
    const share = sum > 1 ? 1 / sum : 1;
    morphed.set(rest);
    // Shaders scale whole positions by the weights, so their rounding grows with the sum.
    if (sum > SUM_WITHIN_PAD) {
      for (let box = 0; box < rest.length; box += 6) {
        for (let at = box; at < box + 3; at++) {
          morphed[at + 3] += ROUNDING * sum * (Math.abs(rest[at]) + rest[at + 3]);
        }
      }
    }

    for (let i = 0; i < count; i++) {
      const { slots, rows } = targets[i];
      const ofShift = (Math.abs(weights[i]) * share) / 2;
      const ofOffset = (Math.abs(weights[i]) * (1 - share)) / 2;
      const start = weights[i] < 0 ? 12 : 0;
      for (let k = 0; k < slots.length; k++) {
        for (let axis = 0; axis < 3; axis++) {
          const row = ROW * k + start + axis;
          let low = ofShift * rows[row] + ofOffset * rows[row + 6];
          let high = ofShift * rows[row + 3] + ofOffset * rows[row + 9];
          if (mayDropTargets) {
            low = Math.min(low, 0);
            high = Math.max(high, 0);
          }
          morphed[6 * slots[k] + axis] += high + low;
          morphed[6 * slots[k] + axis + 3] += high - low;
        }
      }
    }
    return morphed;
  }
}
