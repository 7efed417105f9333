// A fault of WebGLRenderer before three.js 0.188, which right culling would bring to light.
//
// The renderer poses each skeleton once a frame, but counts a new frame between the main cull and
// the shadow pass. A caster is therefore posed by the shadow pass alone, and on the frame when that
// pass first culls it, the main pass draws it in the pose of the frame before.

const FIRST_MENDED_RELEASE = 188;

/** The casters that each frustum kept last time. @type {WeakMap<object, WeakSet<object>>} */
const keptBy = new WeakMap();

/** @param {string | undefined} revision `THREE.REVISION`, if it was passed to `install`. */
export function posesCastersLate(revision) {
  return !(Number.parseInt(revision ?? '', 10) >= FIRST_MENDED_RELEASE);
}

/**
 * Poses the skeleton of a caster that has just left `frustum`.
 * @param {import('three').Frustum} frustum @param {import('three').SkinnedMesh} caster
 * @param {boolean} isKept
 */
export function poseOnLeaving(frustum, caster, isKept) {
  let kept = keptBy.get(frustum);
  if (kept === undefined) {
    kept = new WeakSet();
    keptBy.set(frustum, kept);
  }
  if (isKept === kept.has(caster)) return;
  if (isKept) {
    kept.add(caster);
  } else {
    kept.delete(caster);
    caster.skeleton.update();
  }
}
