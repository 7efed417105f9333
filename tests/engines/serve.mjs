// Runs one real engine for the tests: `node serve.mjs threejs`, or `babylon`.
//
// Each line of input is a request, and each line of output its answer:
//   in:  { path, moments: [[clip, time]], findings: [{ node, primitive, clip, time, code }] }
//   out: { proofs: [{ overshoot, inView, culled, culledAfter }], before, after } or { error }
// `before` and `after` give each mesh's worst overshoot over the moments, by "node/primitive".
import { createInterface } from 'node:readline';

const refuse = () => { throw new Error('an engine tried to use the network'); };
globalThis.fetch = globalThis.XMLHttpRequest = refuse;
console.log = console.warn = () => {};

const engine = await import(`./${process.argv[2]}.mjs`);
const AsyncFunction = (async () => {}).constructor;

/** The vertex farthest outside the sphere that the engine culls the mesh by. */
function farthest(mesh, indices) {
  const { center, radius } = mesh.sphere();
  const points = mesh.points();
  let worst = { overshoot: -Infinity };
  for (let copy = 0; copy < points.length; copy += 3 * mesh.vertexCount) {
    for (let n = 0; n < (indices?.length ?? mesh.vertexCount); n++) {
      const at = copy + 3 * (indices ? indices[n] : n);
      const x = points[at] - center[0], y = points[at + 1] - center[1], z = points[at + 2] - center[2];
      const overshoot = Math.sqrt(x * x + y * y + z * z) - radius;
      if (overshoot > worst.overshoot) worst = { overshoot, center, point: points.slice(at, at + 3) };
    }
  }
  return worst;
}

/** Looks straight away from the bounds at the worst vertex, from halfway between the two. */
function lookAtEscape(mesh) {
  const { overshoot, center, point } = farthest(mesh, mesh.indices);
  const away = point.map((value, axis) => value - center[axis]);
  const eye = point.map((value, axis) => value - away[axis] / Math.hypot(...away) * overshoot / 2);
  return { overshoot, view: [eye, point, overshoot / 10, overshoot] };
}

async function answer({ path, moments, findings }) {
  const [plain, fixed] = [await engine.load(path), await engine.load(path)];
  const script = findings.map(({ code }) => code).join('\n');
  await new AsyncFunction(...Object.keys(fixed.scope), script)(...Object.values(fixed.scope));

  const proofs = findings.map(({ node, primitive, clip, time }) => {
    const [before, after] = [plain, fixed].map((model) => {
      model.pose(clip, time);
      return model.meshes.get(`${node}/${primitive}`);
    });
    const { overshoot, view } = lookAtEscape(before);
    const { inView, culled } = before.cull(...view);
    return { overshoot, inView, culled, culledAfter: after.cull(...view).culled };
  });

  const [before, after] = [plain, fixed].map((model) => {
    const worst = {};
    for (const [clip, time] of moments) {
      model.pose(clip, time);
      for (const [key, mesh] of model.meshes) {
        // A finding is about what is drawn, and a fix about every vertex.
        const isFixed = model === fixed && findings.some((f) => key === `${f.node}/${f.primitive}`);
        const { overshoot } = farthest(mesh, isFixed ? null : mesh.indices);
        worst[key] = Math.max(worst[key] ?? -Infinity, overshoot);
      }
    }
    model.dispose?.();
    return worst;
  });
  return { proofs, before, after };
}

for await (const line of createInterface({ input: process.stdin })) {
  const result = await answer(JSON.parse(line)).catch((error) => ({ error: error.stack.slice(-1500) }));
  process.stdout.write(`${JSON.stringify(result)}\n`);
}
process.exit(0);
