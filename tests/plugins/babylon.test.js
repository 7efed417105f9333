// cullproof/babylon on small rigs, each made to break one assumption.
import assert from 'node:assert/strict';
import { afterEach, beforeEach, mock, test } from 'node:test';
import { install } from '../../plugins/web/babylon.js';
import { bytesPerCall } from './support/allocation.js';
import {
  addMorphs,
  assertHeld,
  BABYLON,
  cube,
  isDrawnAt,
  load,
  newScene,
  pickAt,
  scramble,
  slid,
} from './support/babylon.js';
import { FOX } from './support/models.js';
import { seeded } from './support/random.js';

const { Matrix, Vector3 } = BABYLON;

let scene;
let uninstall;
let warnings;
beforeEach(() => {
  scene = newScene();
  uninstall = install(scene);
  warnings = [];
  mock.method(console, 'warn', (message) => warnings.push(message));
});
afterEach(() => {
  scene.dispose();
  uninstall();
  mock.restoreAll();
});

/** Asserts that `mesh` is picked, before any render, and drawn at `x`, and neither at `elsewhere`. */
function assertAt(mesh, x, elsewhere = 0) {
  assert.ok(pickAt(scene, x).pickedMesh === mesh, `not picked at ${x}`);
  assert.ok(pickAt(scene, elsewhere).pickedMesh !== mesh, `picked at ${elsewhere}`);
  assert.deepEqual([isDrawnAt(mesh, x), isDrawnAt(mesh, elsewhere)], [true, false]);
}

test('a mesh that jumps is drawn on the first frame, until the plug-in is uninstalled', () => {
  const { mesh, moveTo } = cube(scene);
  assertAt(mesh, 0, 20);
  moveTo(20);
  assert.ok(isDrawnAt(mesh, 20));
  assertAt(mesh, 20);
  assert.ok(Math.abs(pickAt(scene, 20).pickedPoint.z + 0.5) < 1e-5);
  uninstall();
  assert.deepEqual([isDrawnAt(mesh, 20), pickAt(scene, 20).hit], [false, false]);
});

test('installing twice is harmless, and uninstalling restores the scene', async () => {
  uninstall();
  const { mesh, moveTo } = cube(scene);
  mesh.subdivide(2);
  const onGeometryUpdated = mock.fn();
  mesh.geometry.onGeometryUpdated = onGeometryUpdated;
  async function state() {
    await new Promise((resolve) => setTimeout(resolve, 5)); // Observers are removed a tick later.
    const observables = Object.values(scene).filter((each) => each instanceof BABYLON.Observable);
    const infos = [mesh, ...mesh.subMeshes].map((each) => each.getBoundingInfo());
    const counts = observables.map(({ observers }) => observers.length).join();
    return [scene.addMesh, mesh.intersects, mesh.geometry.onGeometryUpdated, counts, ...infos];
  }
  scene.render();
  const stock = await state();
  const stale = uninstall;
  uninstall = install(scene);
  assert.equal(install(scene), uninstall);
  stale();
  moveTo(20);
  assertAt(mesh, 20);
  mesh.updateVerticesData('position', mesh.getVerticesData('position'));
  assert.equal(onGeometryUpdated.mock.callCount(), 1);
  uninstall();
  assert.deepEqual(
    (await state()).map((each, i) => each === stock[i]),
    stock.map(() => true),
  );
  assert.equal(mesh.getBoundingInfo().maximum.x, 0.5);
});

test('a wrong argument is named', () => {
  assert.throws(() => install(scene.getEngine()), /needs a Babylon.js Scene/);
});

test('other scenes, still meshes and locked bounds are left alone', () => {
  const [other, locked] = [cube(newScene()), cube(scene)];
  const still = BABYLON.CreateBox('still', {}, scene);
  const info = still.getBoundingInfo();
  locked.mesh.getBoundingInfo().isLocked = true;
  for (const { mesh, moveTo } of [other, locked]) {
    moveTo(20);
    assert.equal(isDrawnAt(mesh, 20), false);
  }
  assert.ok(still.getBoundingInfo() === info && pickAt(scene, 0).hit);
  other.mesh.getScene().dispose();
});

for (const event of ['onBeforeRenderObservable', 'onBeforeActiveMeshesEvaluationObservable']) {
  test(`a pose set in ${event} counts in that frame`, () => {
    const { mesh, moveTo } = cube(scene);
    scene.render();
    scene[event].add(() => moveTo(20));
    assert.ok(isDrawnAt(mesh, 20));
  });
}

test('clones, instances, and meshes that were given one BoundingInfo to share', () => {
  const { mesh, moveTo } = cube(scene);
  scene.render();
  const [copy, instance] = [mesh.clone('copy'), mesh.createInstance('instance')];
  copy.skeleton = mesh.skeleton.clone('copy');
  copy.setBoundingInfo(mesh.getBoundingInfo());
  copy.skeleton.bones[0].setPosition(new Vector3(-30, 0, 0));
  instance.position.x = 100;
  moveTo(20);
  assertAt(mesh, 20, -30);
  assertAt(copy, -30, 20);
  assertAt(instance, 120, 100);
  mesh.setEnabled(false);
  moveTo(40);
  assertAt(instance, 140, 120);
});

test('copies from instantiateModelsToScene each follow their own clip', async () => {
  const container = await load(FOX, scene);
  const copies = [0, 1].map(() => container.instantiateModelsToScene());
  for (const { rootNodes } of copies) rootNodes[0].addRotation(0, Math.PI / 2, 0);
  const dash = copies[1].animationGroups.find(({ name }) => name.includes('dash'));
  dash.start().pause().goToFrame(dash.to);
  const [idle, dashed] = copies.map(({ rootNodes }) => rootNodes[0].getChildMeshes()[0]);
  scene.render();
  const { x } = dashed.getBoundingInfo().boundingBox.centerWorld;
  assert.ok(Math.abs(x) > 4);
  assert.deepEqual([isDrawnAt(dashed, x), isDrawnAt(dashed, 0)], [true, false]);
  assert.deepEqual([isDrawnAt(idle, x), isDrawnAt(idle, 0)], [false, true]);
  uninstall();
  assert.equal(idle.geometry.onGeometryUpdated, undefined);
});

test('every submesh is drawn and picked, also in a frozen scene', async () => {
  const { mesh, moveTo } = cube(scene);
  mesh.subdivide(3);
  const areSubMeshesInView = () =>
    mesh.subMeshes.map((each) => each.isInFrustum(scene.frustumPlanes));
  moveTo(20);
  assertAt(mesh, 20);
  assert.deepEqual(areSubMeshesInView(), [false, false, false]);
  isDrawnAt(mesh, 20);
  assert.deepEqual(areSubMeshesInView(), [true, true, true]);
  await new Promise((resolve) => scene.freezeActiveMeshes(false, resolve, undefined, true, true));
  moveTo(40);
  isDrawnAt(mesh, 40);
  assert.deepEqual(areSubMeshesInView(), [true, true, true]);
});

test('the eighth influence counts', () => {
  const { mesh, moveTo } = cube(scene, 8);
  moveTo(20);
  assertAt(mesh, 20, -20);
});

test('morphs that stack, overshoot and reverse, with a skin or without', () => {
  for (const isSkinned of [true, false]) {
    const mesh = isSkinned ? cube(scene).mesh : BABYLON.CreateBox('plain', {}, scene);
    const targets = addMorphs(mesh, 4, 4, 4);
    for (const weights of [
      [1, 1, 1],
      [-1, 0, 0],
      [0, 2, 0],
    ]) {
      targets.forEach((target, i) => Object.assign(target, { influence: weights[i] }));
      assertAt(mesh, 4 * weights.reduce((sum, weight) => sum + weight));
      assertHeld(mesh);
    }
    mesh.dispose();
  }
});

test('targets past the eighth, which an engine without morph textures leaves out', () => {
  const { mesh } = cube(scene);
  for (const target of addMorphs(mesh, ...Array(10).fill(4))) target.influence = 1;
  assert.equal(mesh.morphTargetManager.numInfluencers, 8);
  assert.deepEqual(
    [32, 40, 80].map((x) => isDrawnAt(mesh, x)),
    [true, true, false],
  );
});

test('mirrored, sheared and unevenly scaled', () => {
  const [{ mesh, bones }, random] = [cube(scene, 3), seeded(4)];
  mesh.parent = new BABYLON.TransformNode('parent', scene);
  for (let pose = 0; pose < 200; pose++) {
    for (const node of [mesh, mesh.parent, ...bones]) scramble(node, random);
    mesh.scaling.x *= 8;
    scene.render();
    assertHeld(mesh);
    mesh.computeWorldMatrix(true);
    assertHeld(mesh);
  }
});

test("the box's derived values are those that the engine would give it", () => {
  const [{ mesh, bones }, random] = [cube(scene, 2), seeded(6)];
  for (let pose = 0; pose < 3; pose++) {
    for (const node of [mesh, ...bones]) scramble(node, random);
    scene.render();
    const ours = mesh.getBoundingInfo().boundingBox;
    const theirs = new BABYLON.BoundingBox(ours.minimum, ours.maximum, mesh.getWorldMatrix());
    const vectors = (box) =>
      Object.values(box)
        .flat()
        .filter((each) => each instanceof Vector3);
    assert.equal(vectors(ours).length, 27);
    vectors(ours).forEach((each, i) => assert.ok(each.equalsWithEpsilon(vectors(theirs)[i], 1e-5)));
  }
});

test('geometry and morph targets that are edited', () => {
  const { mesh } = cube(scene);
  assertAt(mesh, 0, 20);
  const positions = mesh.getVerticesData('position');
  positions.set(slid(positions, 20));
  mesh.updateVerticesData('position', positions);
  assertAt(mesh, 20);
  const [target] = addMorphs(mesh, 10);
  target.influence = 1;
  assertAt(mesh, 30, 20);
  target.setPositions(slid(positions, -50));
  assertAt(mesh, -30, 30);
});

test('thin instances', () => {
  const { mesh, moveTo } = cube(scene);
  mesh.thinInstanceAdd([Matrix.Translation(100, 0, 0), Matrix.Translation(104, 0, 0)]);
  mesh.thinInstanceEnablePicking = true;
  moveTo(20);
  assertAt(mesh, 124, 100);
  assert.equal(pickAt(scene, 124).thinInstanceIndex, 1);
  assertHeld(mesh);
});

test('a level of detail that strays from its master', () => {
  const [near, far] = [cube(scene), cube(scene)];
  near.mesh.addLODLevel(0.5, far.mesh);
  far.moveTo(20);
  assert.deepEqual(
    [20, -20].map((x) => isDrawnAt(near.mesh, x)),
    [true, false],
  );
});

test('skinning on the CPU', () => {
  const { mesh, moveTo } = cube(scene);
  mesh.computeBonesUsingShaders = false;
  for (const x of [20, 40, 60]) {
    moveTo(x);
    assertAt(mesh, x);
  }
});

test('a mesh that loses its skeleton, or leaves the scene, gets its own bounds back', () => {
  const rigs = [cube(scene), cube(scene)];
  for (const { moveTo } of rigs) moveTo(20);
  scene.render();
  rigs[0].mesh.skeleton = null;
  scene.removeMesh(rigs[1].mesh);
  scene.render();
  assert.deepEqual(
    rigs.map(({ mesh }) => mesh.getBoundingInfo().maximum.x),
    [0.5, 0.5],
  );
});

test('a directional light fits its shadow map to the pose', () => {
  const { mesh, moveTo } = cube(scene);
  const light = new BABYLON.DirectionalLight('sun', new Vector3(0, 0, 1), scene);
  new BABYLON.ShadowGenerator(64, light).addShadowCaster(mesh);
  moveTo(20);
  scene.render();
  light.setShadowProjectionMatrix(new Matrix(), Matrix.Identity(), [mesh]);
  assert.deepEqual(
    [light.orthoLeft, light.orthoRight].map((x) => x.toFixed(2)),
    ['19.50', '20.50'],
  );
});

test('a frame allocates nothing', async () => {
  const container = await load(FOX, scene);
  container.addAllToScene();
  container.animationGroups
    .find(({ name }) => name === 'puff')
    .start()
    .pause()
    .goToFrame(80);
  scene.render();
  const [{ callback }] = scene.onBeforeActiveMeshesEvaluationObservable.observers;
  assert.ok(bytesPerCall(callback) < 4);
});

const UNBOUNDED = {
  'a skin weight of -1': ({ mesh }) => {
    mesh.updateVerticesData(
      'matricesWeights',
      mesh.getVerticesData('matricesWeights').fill(-1, 0, 1),
    );
  },
  'not finite': ({ moveTo }) => moveTo(Number.NaN),
  'does not have': ({ mesh }) =>
    mesh.updateVerticesData('matricesIndices', new Float32Array(96).fill(9)),
  'only on the GPU': ({ mesh }) =>
    mesh.geometry.updateVerticesDataDirectly('position', new Float32Array(3), 3),
  'baked into a texture': ({ mesh }) => {
    mesh.bakedVertexAnimationManager = new BABYLON.BakedVertexAnimationManager(scene);
  },
};

for (const [reason, spoil] of Object.entries(UNBOUNDED)) {
  test(`a mesh with no bound is kept, and says once: ${reason}`, () => {
    const rig = cube(scene);
    spoil(rig);
    assert.ok(isDrawnAt(rig.mesh, 500) && isDrawnAt(rig.mesh, -500));
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], new RegExp(`"hero" is never culled.*${reason}`));
    uninstall();
    assert.equal(rig.mesh.alwaysSelectAsActiveMesh, false);
  });
}
