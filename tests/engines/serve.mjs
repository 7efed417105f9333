// Runs one real engine for the tests: `node serve.mjs threejs`, or `babylon`.
//
// Each line of input is a request, and each line of output its answer:
//   in:  { path, clipCount, moments: [[clip, time]],
//          findings: [{ node, primitive, clip, time, firstDrawn, code }] }
//   out: { proofs: [{ overshoot, inView, culled, culledAfter }], before, after, fromFirstFrames,
//          lostInCopies } or { error }
// `before` and `after` give each mesh's worst overshoot over the moments, by "node/primitive", when
// it was first drawn at rest. `fromFirstFrames` is the worst when it was first drawn as a clip starts.
import { createInterface } from 'node:readline';

const refuse = () => { throw new Error('an engine tried to use the network'); };
globalThis.fetch = globalThis.XMLHttpRequest = refuse;
console.log = console.warn = () => {};

const engine = await import(`./${process.argv[2]}.mjs`);
const AsyncFunction = (async () => {}).constructor;
const keyOf = ({ node, primitive }) => `${node}/${primitive}`;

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

/** For meshes that measure themselves when first drawn, and that have no finding from rest. */
function worstFromFirstFrames(model, clipCount, moments, findings) {
  const escapeFromRest = findings.filter((f) => f.firstDrawn === null).map(keyOf);
  const meshes = [...model.meshes].filter(([key, mesh]) => mesh.measureNow && !escapeFromRest.includes(key));
  const spheres = new Map(meshes.map(([key]) => [key, []]));
  const worst = {};
  for (let clip = 0; clip < clipCount; clip++) {
    model.pose(clip, 0);
    for (const [key, mesh] of meshes) spheres.get(key).push(mesh.measureNow());
  }
  for (const [clip, time] of moments.filter(([each]) => each !== null)) {
    model.pose(clip, time);
    for (const [key, mesh] of meshes) {
      const points = mesh.points();
      for (const own of spheres.get(key)) {
        const { overshoot } = farthest({ ...mesh, points: () => points, sphere: () => mesh.sphere(own) }, mesh.indices);
        worst[key] = Math.max(worst[key] ?? -Infinity, overshoot);
      }
    }
  }
  return worst;
}

async function answer({ path, clipCount, moments, findings }) {
  const [plain, fixed] = [await engine.load(path), await engine.load(path)];
  const script = findings.map(({ code }) => code).join('\n');
  await new AsyncFunction(...Object.keys(fixed.scope), script)(...Object.values(fixed.scope));

  const fromFirstFrames = worstFromFirstFrames(plain, clipCount, moments, findings);
  const proofs = findings.map((finding) => {
    const [before, after] = [plain, fixed].map((model) => model.meshes.get(keyOf(finding)));
    const drawFirst = (clip) => {
      plain.pose(clip, 0);
      before.measureNow?.();
    };
    drawFirst(finding.firstDrawn);
    for (const model of [plain, fixed]) model.pose(finding.clip, finding.time);
    const { overshoot, view } = lookAtEscape(before);
    const { inView, culled } = before.cull(...view);
    return { overshoot, inView, culled, culledAfter: after.cull(...view).culled };
  });
  plain.pose(null, 0);
  for (const mesh of plain.meshes.values()) mesh.measureNow?.();

  const copies = fixed.copiedBounds();
  const lostInCopies = findings.map(keyOf).filter((key) => {
    const [own, ...others] = copies.get(key).map((bounds) => JSON.stringify(bounds));
    return others.some((each) => each !== own);
  });

  const [before, after] = [plain, fixed].map((model) => {
    const worst = {};
    for (const [clip, time] of moments) {
      model.pose(clip, time);
      for (const [key, mesh] of model.meshes) {
        // A finding is about what is drawn, and a fix about every vertex.
        const isFixed = model === fixed && findings.some((f) => key === keyOf(f));
        const { overshoot } = farthest(mesh, isFixed ? null : mesh.indices);
        worst[key] = Math.max(worst[key] ?? -Infinity, overshoot);
      }
    }
    model.dispose?.();
    return worst;
  });
  return { proofs, before, after, fromFirstFrames, lostInCopies };
}

for await (const line of createInterface({ input: process.stdin })) {
  const result = await answer(JSON.parse(line)).catch((error) => ({ error: error.stack.slice(-1500) }));
  process.stdout.write(`${JSON.stringify(result)}\n`);
}
process.exit(0);
