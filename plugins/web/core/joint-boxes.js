// One box for each joint, around the vertices that the joint moves.
//
// A skinned vertex is a weighted mean of where each of its joints would put it. So it lies in the
// box around all the joints' moved boxes, in any pose, as long as no weight is negative.

/**
 * A geometry's vertices, tightly packed. Without a skin, all belong to joint 0.
 * @typedef {object} Vertices
 * @property {number} count
 * @property {ArrayLike<number>} positions Three numbers a vertex.
 * @property {Skin | null} skin
 */
/**
 * @typedef {object} Skin
 * @property {number} influences How many joints and weights each vertex has.
 * @property {ArrayLike<number>} joints
 * @property {ArrayLike<number>} weights
 * @property {number} weightUnit The value that stands for a weight of 1.
 */

const JOINT_LIMIT = 65536;

export class JointBoxes {
  /** @param {Vertices} vertices */
  constructor(vertices) {
    /** Why these vertices have no bound, or null. @type {string | null} */
    this.problem = null;
    /** The least and the greatest sum of one vertex's weights. */
    this.weightSums = Float64Array.of(1, 1);
    /** One more than the highest joint that has weight. */
    this.jointCount = vertices.skin ? countJoints(vertices.count, vertices.skin) : 1;

    const corners = emptyCorners(this.jointCount);
    this.problem = this.#gather(vertices, corners);

    const used = [];
    for (let joint = 0; joint < this.jointCount; joint++) {
      if (corners[6 * joint] <= corners[6 * joint + 3]) used.push(joint);
    }
    /** The joint of each box. A joint that moves nothing has none. */
    this.joints = new Int32Array(used);
    /** The boxes, in the geometry's own space. @type {import('./box.js').Extents} */
    this.extents = new Float64Array(6 * used.length);
    for (let slot = 0; slot < used.length; slot++) {
      for (let axis = 0; axis < 3; axis++) {
        const low = corners[6 * used[slot] + axis];
        const high = corners[6 * used[slot] + axis + 3];
        this.extents[6 * slot + axis] = (low + high) / 2;
        this.extents[6 * slot + axis + 3] = (high - low) / 2;
      }
    }
  }

  /**
   * Fills `corners` and the weight sums. Returns the first problem, or null.
   * @param {Vertices} vertices @param {Float64Array} corners
   */
  #gather({ count, positions, skin }, corners) {
    const sums = this.weightSums;
    for (let vertex = 0; vertex < count; vertex++) {
      const x = positions[3 * vertex];
      const y = positions[3 * vertex + 1];
      const z = positions[3 * vertex + 2];
      if (!Number.isFinite(x + y + z)) return `the position of vertex ${vertex} is not finite`;
      if (skin === null) {
        addPoint(corners, 0, x, y, z);
        continue;
      }
      let sum = 0;
      for (let i = vertex * skin.influences, end = i + skin.influences; i < end; i++) {
        const weight = skin.weights[i];
        if (weight === 0) continue;
        const joint = skin.joints[i];
        if (!(weight > 0 && weight < Infinity)) {
          return `vertex ${vertex} has a skin weight of ${weight / skin.weightUnit}`;
        }
        if (!(joint >= 0 && joint < JOINT_LIMIT)) return `vertex ${vertex} uses joint ${joint}`;
        addPoint(corners, 6 * (joint | 0), x, y, z);
        sum += weight;
      }
      sum /= skin.weightUnit;
      if (sum < sums[0] || vertex === 0) sums[0] = sum;
      if (sum > sums[1] || vertex === 0) sums[1] = sum;
    }
    return null;
  }
}

/** @param {number} count @param {Skin} skin */
function countJoints(count, { influences, joints, weights }) {
  let highest = 0;
  for (let i = 0; i < count * influences; i++) {
    if (joints[i] > highest && joints[i] < JOINT_LIMIT && weights[i] !== 0) highest = joints[i] | 0;
  }
  return highest + 1;
}

/** Empty boxes of six numbers each: the low corner, then the high. @param {number} count */
export function emptyCorners(count) {
  const corners = new Float64Array(6 * count).fill(Infinity);
  for (let at = 3; at < corners.length; at += 6) {
    corners[at] = corners[at + 1] = corners[at + 2] = -Infinity;
  }
  return corners;
}

/**
 * Grows the box that starts at `at` to hold a point.
 * @param {Float64Array} corners @param {number} at
 * @param {number} x @param {number} y @param {number} z
 */
export function addPoint(corners, at, x, y, z) {
  if (x < corners[at]) corners[at] = x;
  if (y < corners[at + 1]) corners[at + 1] = y;
  if (z < corners[at + 2]) corners[at + 2] = z;
  if (x > corners[at + 3]) corners[at + 3] = x;
  if (y > corners[at + 4]) corners[at + 4] = y;
  if (z > corners[at + 5]) corners[at + 5] = z;
}
