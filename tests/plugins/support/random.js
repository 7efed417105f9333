/** A seeded source of numbers: `random(low, high)`. */
export function seeded(seed) {
  let state = seed;
  return (low = 0, high = 1) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return low + (state / 2 ** 32) * (high - low);
  };
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
