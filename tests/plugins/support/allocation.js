import { getHeapStatistics } from 'node:v8';

/**
 * The bytes that `work` allocates a call, once V8 has optimised it. The least of several rounds,
 * leaving out any in which the heap was collected. One number a call would show as 12 or more.
 */
export function bytesPerCall(work) {
  const CALLS = 1000;
  let least = Infinity;
  for (let round = 0; round < 60; round++) {
    const before = getHeapStatistics();
    for (let call = 0; call < CALLS; call++) work();
    const grown = getHeapStatistics().used_heap_size - before.used_heap_size;
    if (grown >= 0) least = Math.min(least, grown / CALLS);
  }
  return least;
}
