// Why a mesh has no bound. Such a mesh is always drawn.

export const POSE_NOT_FINITE = 'one of its joints, morph weights or matrices is not finite';
export const MORPH_NOT_FINITE = 'one of its morph targets is too short, or is not finite';
export const JOINT_MISSING = 'its vertices use a joint that its skeleton does not have';
export const DATA_NOT_KEPT = 'its vertices are only on the GPU';

/** @type {WeakSet<object>} */
const warned = new WeakSet();

/**
 * Says why `mesh` is never culled, once.
 * @param {{ name: string }} mesh @param {string} problem
 */
export function warnOnce(mesh, problem) {
  if (warned.has(mesh)) return;
  warned.add(mesh);
  const name = mesh.name ? `the mesh ${JSON.stringify(mesh.name)}` : 'an unnamed mesh';
  console.warn(`cullproof: ${name} is never culled, because ${problem}.`);
}
