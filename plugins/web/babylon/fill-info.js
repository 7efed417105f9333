// What `BoundingInfo.reConstruct` does, but allocating nothing, and with a sphere that always holds the box.

import { ROUNDING } from '../core/box.js';

/** @typedef {import('@babylonjs/core').Vector3} Vector3 */

/** The engine's order of corners. Bits 0, 1 and 2 are set where x, y and z are high. */
const CORNERS = [0, 7, 1, 2, 4, 3, 6, 5];

// Three numbers each: the low and high corners, the centre and the half size.
const [LOW, HIGH, CENTRE, HALF] = [0, 3, 6, 9];
const local = new Float64Array(12);
const world = new Float64Array(12);

/**
 * @param {import('@babylonjs/core').BoundingInfo} info
 * @param {import('../core/box.js').Box} box In the mesh's own space.
 * @param {ArrayLike<number>} m The mesh's world matrix.
 */
export function fillInfo({ boundingBox, boundingSphere: sphere }, box, m) {
  measure(box, m);
  set(boundingBox.minimum, local, LOW);
  set(boundingBox.maximum, local, HIGH);
  set(boundingBox.center, local, CENTRE);
  set(boundingBox.extendSize, local, HALF);
  set(boundingBox.minimumWorld, world, LOW);
  set(boundingBox.maximumWorld, world, HIGH);
  set(boundingBox.centerWorld, world, CENTRE);
  set(boundingBox.extendSizeWorld, world, HALF);
  set(sphere.minimum, local, LOW);
  set(sphere.maximum, local, HIGH);
  set(sphere.center, local, CENTRE);
  set(sphere.centerWorld, world, CENTRE);

  let farthest = 0;
  for (let i = 0; i < 8; i++) {
    const corner = boundingBox.vectors[i];
    const x = local[CORNERS[i] & 1 ? HIGH : LOW];
    const y = local[1 + (CORNERS[i] & 2 ? HIGH : LOW)];
    const z = local[2 + (CORNERS[i] & 4 ? HIGH : LOW)];
    corner.x = x;
    corner.y = y;
    corner.z = z;
    const placed = boundingBox.vectorsWorld[i];
    placed.x = m[0] * x + m[4] * y + m[8] * z + m[12];
    placed.y = m[1] * x + m[5] * y + m[9] * z + m[13];
    placed.z = m[2] * x + m[6] * y + m[10] * z + m[14];
    const dx = placed.x - world[CENTRE];
    const dy = placed.y - world[CENTRE + 1];
    const dz = placed.z - world[CENTRE + 2];
    farthest = Math.max(farthest, dx * dx + dy * dy + dz * dz);
  }
  sphere.radiusWorld = Math.sqrt(farthest);

  // When it recomputes the world matrix, the engine scales `radius` by what becomes of (1, 1, 1).
  // That is too little under uneven scale, so `radius` makes up for it.
  const stockScale = Math.max(
    Math.abs(m[0] + m[4] + m[8]),
    Math.abs(m[1] + m[5] + m[9]),
    Math.abs(m[2] + m[6] + m[10]),
  );
  const radius = Math.sqrt(local[HALF] ** 2 + local[HALF + 1] ** 2 + local[HALF + 2] ** 2);
  sphere.radius = stockScale > 0 ? Math.max(radius, sphere.radiusWorld / stockScale) : radius;
}

/**
 * Fills `local` and `world`, with a pad for the GPU's rounding in world space.
 * @param {import('../core/box.js').Box} box @param {ArrayLike<number>} m
 */
function measure(box, m) {
  const reach = Math.abs(m[12]) + Math.abs(m[13]) + Math.abs(m[14]);
  for (let axis = 0; axis < 3; axis++) {
    const scale = Math.abs(m[4 * axis]) + Math.abs(m[4 * axis + 1]) + Math.abs(m[4 * axis + 2]);
    const pad = scale > 0 ? (ROUNDING * reach) / scale : 0;
    local[LOW + axis] = box[axis] - pad;
    local[HIGH + axis] = box[axis + 3] + pad;
    local[CENTRE + axis] = (box[axis] + box[axis + 3]) / 2;
    local[HALF + axis] = (box[axis + 3] - box[axis]) / 2 + pad;
  }
  for (let axis = 0; axis < 3; axis++) {
    let centre = m[12 + axis];
    let half = 0;
    for (let from = 0; from < 3; from++) {
      centre += m[4 * from + axis] * local[CENTRE + from];
      half += Math.abs(m[4 * from + axis]) * local[HALF + from];
    }
    world[LOW + axis] = centre - half;
    world[HIGH + axis] = centre + half;
    world[CENTRE + axis] = centre;
    world[HALF + axis] = half;
  }
}

/** @param {Vector3} vector @param {Float64Array} values @param {number} at */
function set(vector, values, at) {
  vector.x = values[at];
  vector.y = values[at + 1];
  vector.z = values[at + 2];
}
