// Reading three.js's attributes: plain, quantised, half-float or interleaved.

/** @typedef {import('three').BufferAttribute | import('three').InterleavedBufferAttribute} Attribute */

/** An attribute as it was at one moment. */
export class Stamp {
  /** @param {Attribute | undefined} attribute */
  constructor(attribute) {
    this.attribute = attribute;
    /** What `needsUpdate` counts on: the attribute, or the buffer that it is interleaved in. */
    this.buffer = attribute && 'data' in attribute ? attribute.data : attribute;
    this.version = this.buffer?.version;
  }

  /** @param {Attribute | undefined} attribute */
  matches(attribute) {
    return attribute === this.attribute && this.buffer?.version === this.version;
  }
}

/**
 * Integer joints and weights are read where they lie, since copying them takes longer than measuring.
 * @param {Attribute} skinIndex @param {Attribute} skinWeight Four numbers a vertex, in both.
 * @returns {import('../core/joint-boxes.js').Skin}
 */
export function readSkin(skinIndex, skinWeight) {
  const areJointsPlain = isTight(skinIndex) && !skinIndex.normalized;
  return {
    influences: 4,
    joints: areJointsPlain ? skinIndex.array : packed(skinIndex, 4),
    weights: isTight(skinWeight) ? skinWeight.array : packed(skinWeight, 4),
    weightUnit: isTight(skinWeight) ? unitOf(skinWeight) : 1,
  };
}

/** @param {Attribute} attribute */
function isTight(attribute) {
  return !('data' in attribute || 'isFloat16BufferAttribute' in attribute);
}

/** @param {Attribute} attribute */
function unitOf({ normalized, array }) {
  return (normalized && UNITS.get(array.constructor)) || 1;
}

/**
 * An attribute's values as the shader sees them, `size` to a vertex. Plain floats are not copied.
 * @param {Attribute} attribute @param {3 | 4} size @returns {Float32Array}
 */
export function packed(attribute, size) {
  const { array, count, itemSize } = attribute;
  if (array instanceof Uint16Array && 'isFloat16BufferAttribute' in attribute) {
    // Older releases keep half floats as raw bits, which only their getters decode.
    const getters = /** @type {const} */ (['getX', 'getY', 'getZ', 'getW']).slice(0, itemSize);
    const read = (/** @type {number} */ i) => attribute[getters[i % size]]?.(Math.floor(i / size));
    return new Float32Array(count * size).map((_, i) => read(i) ?? 0);
  }

  const floats = array instanceof Float32Array ? array : new Float32Array(array);
  const [stride, offset] =
    'data' in attribute ? [attribute.data.stride, attribute.offset] : [itemSize, 0];
  const unit = unitOf(attribute);
  if (stride === size && itemSize === size && offset === 0 && unit === 1) return floats;
  const values = new Float32Array(count * size);
  repack(values, size, floats.subarray(offset), stride, Math.min(size, itemSize), unit);
  return values;
}

/** The integer that stands for 1 in a normalised attribute. */
const UNITS = new Map(
  /** @type {[Function, number][]} */ ([
    [Int8Array, 127],
    [Uint8Array, 255],
    [Uint8ClampedArray, 255],
    [Int16Array, 32767],
    [Uint16Array, 65535],
    [Int32Array, 2147483647],
    [Uint32Array, 4294967295],
  ]),
);

/**
 * @param {Float32Array} values @param {number} size
 * @param {Float32Array} source @param {number} stride
 * @param {number} width How many numbers of each vertex to copy.
 * @param {number} unit
 */
function repack(values, size, source, stride, width, unit) {
  const least = unit === 1 ? -Infinity : -1;
  for (let to = 0, from = 0; to < values.length; to += size, from += stride) {
    for (let i = 0; i < width; i++) {
      values[to + i] = Math.max(source[from + i] / unit, least);
    }
  }
}
