// Axis-aligned boxes, and affine matrices as both engines store them: 16 numbers, with the
// translation at 12, 13 and 14.
//
// Everything here runs each frame. Numbers travel in arrays and never as arguments or results,
// because V8 allocates a fractional number that is passed to a function it has not inlined.

/**
 * A box that is being gathered: its low corner (0 to 2), its high corner (3 to 5), then
 * `REACH` and `CHECKSUM`.
 * @typedef {Float64Array} Box
 */
/**
 * Boxes at rest, six numbers each: the centre, then the half size.
 * @typedef {Float64Array} Extents
 */
/** @typedef {ArrayLike<number>} Numbers */

/** The largest translation that has gone into a box, which sets its rounding pad. */
export const REACH = 6;
/** The sum of all that has gone into a box. Comparisons drop a NaN, but a sum keeps it. */
const CHECKSUM = 7;

/** The GPU's float32 arithmetic errs by up to this share of the coordinates it works with. */
export const ROUNDING = 2e-6;

/** @returns {Box} */
export function newBox() {
  const box = new Float64Array(8);
  clear(box);
  return box;
}

/** @param {Box} box */
export function clear(box) {
  box[0] = box[1] = box[2] = Infinity;
  box[3] = box[4] = box[5] = -Infinity;
  box[REACH] = box[CHECKSUM] = 0;
}

/** @param {Box} box */
export function isEmpty(box) {
  return box[0] > box[3];
}

/** Whether every number that went into `box` was finite. @param {Box} box */
export function isSound(box) {
  return box[CHECKSUM] * 0 === 0;
}

/**
 * Writes `box` as the first of `extents`.
 * @param {Box} box @param {Extents} extents
 */
export function toExtents(box, extents) {
  for (let axis = 0; axis < 3; axis++) {
    extents[axis] = (box[axis] + box[axis + 3]) / 2;
    extents[axis + 3] = (box[axis + 3] - box[axis]) / 2;
  }
}

/**
 * Grows `box` to hold the extents that start at `at`, moved by the matrix that starts at `start`.
 * Arvo's method (Graphics Gems, 1990), which is exact under shear and mirroring too.
 * @param {Box} box @param {Numbers} m @param {number} start
 * @param {Extents} extents @param {number} at
 */
export function addMoved(box, m, start, extents, at) {
  let checksum = 0;
  for (let axis = 0; axis < 3; axis++) {
    const i = start + axis;
    const x = m[i];
    const y = m[i + 4];
    const z = m[i + 8];
    const shift = m[i + 12];
    const centre = x * extents[at] + y * extents[at + 1] + z * extents[at + 2] + shift;
    const half =
      Math.abs(x) * extents[at + 3] + Math.abs(y) * extents[at + 4] + Math.abs(z) * extents[at + 5];
    if (centre - half < box[axis]) box[axis] = centre - half;
    if (centre + half > box[axis + 3]) box[axis + 3] = centre + half;
    if (Math.abs(shift) > box[REACH]) box[REACH] = Math.abs(shift);
    checksum += centre + half;
  }
  box[CHECKSUM] += checksum;
}

/**
 * As `addMoved`, for the matrix `a` times `b`, which is never stored.
 * @param {Box} box @param {Numbers} a @param {Numbers} b
 * @param {Extents} extents @param {number} at
 */
export function addMovedByProduct(box, a, b, extents, at) {
  // biome-ignore format: one column of the matrix to a line
  const b0 = b[0], b1 = b[1], b2 = b[2],
    b4 = b[4], b5 = b[5], b6 = b[6],
    b8 = b[8], b9 = b[9], b10 = b[10],
    b12 = b[12], b13 = b[13], b14 = b[14];
  // biome-ignore format: the centre, then the half size
  const cx = extents[at], cy = extents[at + 1], cz = extents[at + 2],
    hx = extents[at + 3], hy = extents[at + 4], hz = extents[at + 5];
  let checksum = 0;
  let reach = 0;
  for (let axis = 0; axis < 3; axis++) {
    const ax = a[axis];
    const ay = a[axis + 4];
    const az = a[axis + 8];
    const x = ax * b0 + ay * b1 + az * b2;
    const y = ax * b4 + ay * b5 + az * b6;
    const z = ax * b8 + ay * b9 + az * b10;
    const shift = ax * b12 + ay * b13 + az * b14 + a[axis + 12];
    const centre = x * cx + y * cy + z * cz + shift;
    const half = Math.abs(x) * hx + Math.abs(y) * hy + Math.abs(z) * hz;
    if (centre - half < box[axis]) box[axis] = centre - half;
    if (centre + half > box[axis + 3]) box[axis + 3] = centre + half;
    reach += Math.abs(shift);
    checksum += centre;
  }
  if (reach > box[REACH]) box[REACH] = reach;
  box[CHECKSUM] += checksum;
}

const before = new Float64Array(6);

/**
 * Replaces `box` by the box around its image under `matrix`.
 * @param {Box} box @param {Numbers} matrix
 */
export function move(box, matrix) {
  if (isEmpty(box)) return;
  toExtents(box, before);
  const checksum = box[CHECKSUM];
  clear(box);
  box[CHECKSUM] = checksum;
  addMoved(box, matrix, 0, before, 0);
}

/**
 * Pads `box` for the GPU's rounding. A large translation counts even where the box is near the
 * origin, since it has then cancelled coordinates as large.
 * @param {Box} box
 */
export function pad(box) {
  if (isEmpty(box)) return;
  let reach = box[REACH];
  for (let i = 0; i < 6; i++) if (Math.abs(box[i]) > reach) reach = Math.abs(box[i]);
  for (let axis = 0; axis < 3; axis++) {
    box[axis] -= ROUNDING * reach;
    box[axis + 3] += ROUNDING * reach;
  }
}

/** A matrix of the same kind of array as three.js's, so that the code above sees only one kind. */
export function newMatrix() {
  const matrix = [0.5, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
  matrix[0] = 1;
  return matrix;
}

/**
 * Writes the affine matrix `a` times `b` into `product`, which must be neither of them.
 * @param {number[]} product @param {Numbers} a @param {Numbers} b
 */
export function multiply(product, a, b) {
  for (let axis = 0; axis < 3; axis++) {
    const x = a[axis];
    const y = a[axis + 4];
    const z = a[axis + 8];
    product[axis] = x * b[0] + y * b[1] + z * b[2];
    product[axis + 4] = x * b[4] + y * b[5] + z * b[6];
    product[axis + 8] = x * b[8] + y * b[9] + z * b[10];
    product[axis + 12] = x * b[12] + y * b[13] + z * b[14] + a[axis + 12];
  }
  return product;
}

/** Whether `m` is the identity, but for float64 rounding. @param {Numbers} m */
export function isIdentity(m) {
  const { abs } = Math;
  const diagonal = abs(m[0] - 1) + abs(m[5] - 1) + abs(m[10] - 1);
  const others = abs(m[1]) + abs(m[2]) + abs(m[4]) + abs(m[6]) + abs(m[8]) + abs(m[9]);
  return diagonal + others + abs(m[12]) + abs(m[13]) + abs(m[14]) < 1e-11;
}
