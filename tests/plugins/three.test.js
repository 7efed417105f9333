// cullproof/three on small rigs, each made to break one assumption.
import assert from 'node:assert/strict';
import { afterEach, beforeEach, mock, test } from 'node:test';
import { install, liveBounds } from '../../plugins/web/three.js';
import { seeded } from './support/random.js';
import {
  addMorphs,
  assertHeld,
  clone,
  column,
  diagonal,
  hitsAt,
  isDrawnAt,
  plain,
  scramble,
  THREE,
} from './support/three.js';

let uninstall;
let warnings;
beforeEach(() => {
  uninstall = install(THREE);
  warnings = [];
  mock.method(console, 'warn', (message) => warnings.push(message));
});
afterEach(() => {
  uninstall();
  mock.restoreAll();
});

/** Asserts that `mesh` is drawn and hit at `x`, and neither at `elsewhere`. */
function assertAt(mesh, x, elsewhere = 0) {
  assertHeld(mesh);
  assert.deepEqual([isDrawnAt(mesh, x), isDrawnAt(mesh, elsewhere)], [true, false]);
  assert.deepEqual([hitsAt(mesh, x).length > 0, hitsAt(mesh, elsewhere).length], [true, 0]);
}

function jumpedColumn() {
  const rig = column();
  rig.mesh.computeBoundingBox();
  assertAt(rig.mesh, 0, 20);
  rig.foot.position.x = 20;
  rig.root.updateMatrixWorld();
  return rig;
}

function assertHeldInRandomPoses({ root, mesh, foot, top }) {
  const random = seeded(1);
  for (let pose = 0; pose < 100; pose++) {
    for (const node of [root, mesh, foot, top]) scramble(node, random);
    mesh.morphTargetInfluences?.forEach((_, i, weights) => {
      weights[i] = random() < 0.3 ? 0 : random(-1, 1) * (pose % 2 ? 0.4 : 5);
    });
    root.updateMatrixWorld();
    const { live, exact } = assertHeld(mesh);
    assert.ok(diagonal(live) < 5 * diagonal(exact));
  }
}

test('a mesh that jumps is drawn and hit where it lands, until the plug-in is uninstalled', () => {
  const { mesh } = jumpedColumn();
  assertAt(mesh, 20);
  uninstall();
  assert.deepEqual([isDrawnAt(mesh, 20), hitsAt(mesh, 20).length], [false, 0]);
});

test('installing twice is harmless, and uninstalling restores every method', () => {
  const classes = [THREE.Frustum, THREE.Mesh, THREE.SkinnedMesh, THREE.InstancedMesh];
  const methods = () => classes.map(({ prototype }) => Object.getOwnPropertyDescriptors(prototype));
  uninstall();
  const [stale, stock] = [uninstall, methods()];
  uninstall = install(THREE);
  const once = methods();
  assert.equal(install(THREE), uninstall);
  stale();
  assert.deepEqual(methods(), once);
  assert.notDeepEqual(once, stock);
  uninstall();
  assert.deepEqual(methods(), stock);
});

test("uninstalling leaves another library's wrapper in place", (t) => {
  const { prototype } = THREE.Frustum;
  uninstall();
  const stock = prototype.intersectsObject;
  t.after(() => Object.assign(prototype, { intersectsObject: stock }));
  uninstall = install(THREE);
  const { mesh } = jumpedColumn();
  const theirs = mock.fn(prototype.intersectsObject);
  prototype.intersectsObject = theirs;
  uninstall();
  assert.equal(isDrawnAt(mesh, 20), false);
  assert.equal(theirs.mock.callCount(), 1);
});

test('wrong arguments are named', () => {
  assert.throws(() => install(), /import \* as THREE/);
  assert.throws(() => install({ ...THREE, Sphere: undefined }), /not given Sphere\./);
  assert.throws(() => liveBounds(new THREE.Group(), new THREE.Box3()), /needs a mesh/);
  assert.throws(() => liveBounds(column().mesh), /needs a THREE.Box3/);
});

test('liveBounds fills and returns the box, installed or not', () => {
  const [{ mesh }, box] = [jumpedColumn(), new THREE.Box3()];
  uninstall();
  assert.equal(liveBounds(mesh, box), box);
  const corners = [...box.min, ...box.max].map((value) => Number(value.toFixed(3)));
  assert.deepEqual(corners, [19.75, -1, -0.25, 20.25, 1, 0.25]);
  assert.ok(liveBounds(new THREE.Mesh(), box).isEmpty());
});

test('still meshes keep their own sphere', () => {
  const mesh = new THREE.Mesh(new THREE.BoxGeometry());
  assert.equal(isDrawnAt(mesh, 20), false);
  mesh.geometry.boundingSphere.radius = 30;
  assert.equal(isDrawnAt(mesh, 20), true);
});

test("a raycast leaves the engine's bounds as they were", () => {
  const { mesh } = jumpedColumn();
  const bounds = () => JSON.stringify([mesh.boundingSphere, mesh.boundingBox]);
  const before = bounds();
  assert.ok(hitsAt(mesh, 20).length > 0);
  assert.equal(bounds(), before);
});

test('clones that share a geometry are posed apart', () => {
  const { root, mesh } = jumpedColumn();
  const copy = clone(root);
  const copied = copy.getObjectByProperty('isSkinnedMesh', true);
  copied.skeleton.bones[0].position.x = -30;
  copy.updateMatrixWorld();
  assert.equal(copied.geometry, mesh.geometry);
  assertAt(copied, -30, 20);
  assertAt(mesh, 20, -30);
});

test('one geometry serves a skinned mesh and an unskinned one', () => {
  const { mesh, geometry } = jumpedColumn();
  const morphed = new THREE.Mesh(
    addMorphs(geometry, true, () => [-10, 0, 0]),
    plain(),
  );
  morphed.morphTargetInfluences[0] = 1;
  assertAt(morphed, -10, 20);
  assertAt(mesh, 20, -10);
});

for (const bindMode of ['attached', 'detached']) {
  test(`${bindMode}: mirrored, sheared and unevenly scaled, and again after rebinding`, () => {
    const rig = column();
    rig.mesh.bindMode = bindMode;
    assertHeldInRandomPoses(rig);
    rig.mesh.bind(rig.mesh.skeleton);
    assertHeldInRandomPoses(rig);
    const matrix = new THREE.Matrix4().makeShear(1, 0, 0.5, 0, 0, 2).setPosition(3, 4, 5);
    rig.mesh.bind(new THREE.Skeleton([rig.top, rig.foot]), matrix);
    assertHeldInRandomPoses(rig);
  });
}

const BULGES = [
  ({ x, y }) => [x * y, 0, 1],
  ({ y }) => [0, y > 0 ? -3 * y : 0, 0],
  ({ x, z }) => [-2 * x, 1, z],
];

for (const areRelative of [true, false]) {
  const kind = areRelative ? 'relative' : 'absolute';

  test(`${kind} morphs of any weight, under a skin`, () => {
    const rig = column();
    addMorphs(rig.geometry, areRelative, ...BULGES);
    rig.mesh.updateMorphTargets();
    assertHeldInRandomPoses(rig);
  });

  for (const name of ['Mesh', 'Points', 'Line']) {
    test(`${kind} morphs of any weight, on a ${name}`, () => {
      const rig = column();
      const mesh = new THREE[name](addMorphs(rig.geometry, areRelative, ...BULGES));
      rig.root.add(mesh);
      assertHeldInRandomPoses({ ...rig, mesh });
    });
  }

  test(`${kind} morphs that stack, overshoot and reverse`, () => {
    const step = () => [4, 0, 0];
    const geometry = addMorphs(new THREE.BoxGeometry(), areRelative, step, step, step);
    const mesh = new THREE.Mesh(geometry, plain());
    geometry.computeBoundingBox();
    for (const weights of [
      [1, 1, 1],
      [-1, 0, 0],
      [0, 2, 0],
      [100, -98, 0.5],
    ]) {
      mesh.morphTargetInfluences = weights;
      assertAt(mesh, 4 * weights.reduce((sum, weight) => sum + weight));
    }
  });
}

test('a morph that shrinks a mesh shrinks its box', () => {
  const mesh = new THREE.Mesh(
    addMorphs(new THREE.BoxGeometry(), true, ({ x }) => [x > 0 ? -1 : 0, 0, 0]),
  );
  mesh.morphTargetInfluences[0] = 0.75;
  assert.ok(assertHeld(mesh).live.max.x < -0.249);
});

const valuesOf = (attribute, scale = 1) => Array.from(attribute.array, (value) => value * scale);
const ENCODINGS = {
  quantised({ attributes }) {
    const rounded = (attribute, scale) => valuesOf(attribute, scale).map(Math.round);
    attributes.position = new THREE.Int16BufferAttribute(
      rounded(attributes.position, 32767),
      3,
      true,
    );
    attributes.skinWeight = new THREE.Uint8BufferAttribute(
      rounded(attributes.skinWeight, 255),
      4,
      true,
    );
    attributes.skinIndex = new THREE.Uint8BufferAttribute(valuesOf(attributes.skinIndex), 4);
  },
  'half-float'({ attributes }) {
    const { position } = attributes;
    attributes.position = new THREE.Float16BufferAttribute(position.array.length, 3);
    for (let i = 0; i < position.count; i++) {
      attributes.position.setXYZ(i, position.getX(i), position.getY(i), position.getZ(i));
    }
  },
  interleaved({ attributes }) {
    const buffer = new THREE.InterleavedBuffer(
      new Float32Array(12 * attributes.position.count).fill(99),
      12,
    );
    for (const [name, offset] of [
      ['skinWeight', 1],
      ['position', 5],
      ['skinIndex', 8],
    ]) {
      const { itemSize, array } = attributes[name];
      array.forEach((value, i) => {
        buffer.array[12 * Math.floor(i / itemSize) + offset + (i % itemSize)] = value;
      });
      attributes[name] = new THREE.InterleavedBufferAttribute(buffer, itemSize, offset);
    }
  },
};

for (const [name, encode] of Object.entries(ENCODINGS)) {
  test(`${name} attributes`, () => {
    const rig = column();
    encode(rig.geometry);
    assert.ok(Math.abs(diagonal(assertHeld(rig.mesh).live) - Math.hypot(0.5, 2, 0.5)) < 0.02);
    assertHeldInRandomPoses(rig);
  });
}

function edit(attribute, change) {
  for (let vertex = 0; vertex < attribute.count; vertex++) change(attribute, vertex);
  attribute.needsUpdate = true;
}
const shift = (attribute, vertex) => attribute.setX(vertex, attribute.getX(vertex) + 20);

for (const isInterleaved of [false, true]) {
  test(`${isInterleaved ? 'interleaved' : 'plain'} attributes edited with needsUpdate`, () => {
    const { root, mesh, top, geometry } = column();
    if (isInterleaved) ENCODINGS.interleaved(geometry);
    assertAt(mesh, 0, 20);
    edit(geometry.attributes.position, shift);
    assertAt(mesh, 20);
    top.position.x = 20;
    root.updateMatrixWorld();
    edit(geometry.attributes.skinWeight, (weights, vertex) => weights.setXY(vertex, 0, 1));
    assertAt(mesh, 40, 20);
    edit(geometry.attributes.skinIndex, (joints, vertex) => joints.setY(vertex, 0));
    assertAt(mesh, 20, 40);
  });
}

test('morph targets that are edited or added, and geometry that is replaced', () => {
  const { mesh, geometry } = column();
  assertAt(mesh, 0, 20);
  addMorphs(geometry, true, () => [10, 0, 0]);
  mesh.morphTargetInfluences = [1];
  assertAt(mesh, 10);
  edit(geometry.morphAttributes.position[0], shift);
  assertAt(mesh, 30, 10);
  mesh.geometry = column().geometry.translate(-10, 0, 0);
  assertAt(mesh, -10, 30);
});

for (const sum of [0, 0.5, 2]) {
  test(`weights that add up to ${sum}, as raycasts and as the shader read them`, () => {
    const { root, mesh, foot, geometry } = column();
    edit(geometry.attributes.skinWeight, (weights, vertex) => weights.setXY(vertex, sum, 0));
    [root.position.x, foot.position.x] = [100, 20];
    root.updateMatrixWorld();
    assertHeld(mesh);
    assert.ok(isDrawnAt(mesh, 100 + sum * 20));
    assert.ok(!isDrawnAt(mesh, -10));
    assert.deepEqual(warnings, []);
  });
}

const UNBOUNDED = {
  'a skin weight of -0.5': ({ geometry }) => geometry.attributes.skinWeight.setXY(3, 1.5, -0.5),
  'a skin weight of NaN': ({ geometry }) => geometry.attributes.skinWeight.setX(3, Number.NaN),
  'vertex 3 is not finite': ({ geometry }) => geometry.attributes.position.setX(3, Infinity),
  'its skeleton does not have': ({ geometry }) => geometry.attributes.skinIndex.setY(0, 7),
  'needs the attributes': ({ geometry }) => geometry.deleteAttribute('skinWeight'),
  'only on the GPU': ({ geometry }) => Object.assign(geometry.attributes.position, { array: null }),
  'matrices is not finite': ({ foot }) => foot.matrixWorld.setPosition(Number.NaN, 0, 0),
  'morph weights': ({ mesh, geometry }) => {
    addMorphs(geometry, true, () => [1, 0, 0]);
    mesh.morphTargetInfluences = [Number.NaN];
  },
  'morph targets': ({ mesh, geometry }) => {
    addMorphs(geometry, true, () => [Number.NaN, 0, 0]);
    mesh.morphTargetInfluences = [1];
  },
};

for (const [reason, spoil] of Object.entries(UNBOUNDED)) {
  test(`a mesh with no bound is kept, and says once: ${reason}`, () => {
    const rig = column();
    rig.mesh.name = 'hero';
    spoil(rig);
    assert.ok(isDrawnAt(rig.mesh, 500) && isDrawnAt(rig.mesh, -500));
    assert.equal(liveBounds(rig.mesh, new THREE.Box3()).max.x, Infinity);
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], new RegExp(`"hero" is never culled.*${reason}`));
  });
}

test('a mesh is culled again once its pose is finite', () => {
  const { root, mesh, foot } = column();
  foot.matrixWorld.setPosition(Number.NaN, 0, 0);
  assert.ok(isDrawnAt(mesh, 500));
  root.updateMatrixWorld(true);
  assertAt(mesh, 0, 500);
});

test('a mesh that is spawned at scale 0, or lacks one of its materials', () => {
  const { root, mesh } = column();
  mesh.material = [plain(), undefined];
  root.scale.setScalar(0);
  root.updateMatrixWorld();
  assert.deepEqual([isDrawnAt(mesh, 0), isDrawnAt(mesh, 20)], [true, false]);
  assert.ok(!Number.isNaN(mesh.boundingSphere?.center.x));
  assert.deepEqual(warnings, []);
});

test('a sphere that allows for a custom shader still counts', () => {
  const { mesh } = jumpedColumn();
  mesh.boundingSphere.radius = 10;
  assert.equal(isDrawnAt(mesh, -8), false);
  mesh.material.onBeforeCompile = () => {};
  assert.deepEqual(
    [-8, 20, 40].map((x) => isDrawnAt(mesh, x)),
    [true, true, false],
  );
});

const at = (x) => new THREE.Matrix4().makeTranslation(x, 0, 0);

test('instances that move, are counted out, or have their geometry edited', () => {
  const mesh = new THREE.InstancedMesh(new THREE.BoxGeometry(), plain(), 3);
  assertAt(mesh, 0, 20);
  [20, 30, 40].forEach((x, instance) => mesh.setMatrixAt(instance, at(x)));
  assert.equal(hitsAt(mesh, 30)[0].instanceId, 1);
  assert.ok(isDrawnAt(mesh, 0), 'the GPU has the old matrices until needsUpdate');
  mesh.instanceMatrix.needsUpdate = true;
  assertAt(mesh, 40);
  mesh.count = 1;
  assertAt(mesh, 20, 40);
  edit(mesh.geometry.attributes.position, shift);
  assertAt(mesh, 40, 20);
  mesh.instanceMatrix = new THREE.InstancedBufferAttribute(new Float32Array(at(-50).elements), 16);
  assertAt(mesh, -30, 40);
  mesh.count = 0;
  assert.equal(isDrawnAt(mesh, -30), false);
});

test('instances that are mirrored and sheared, with a skin or without', () => {
  const [random, node, rig] = [seeded(2), new THREE.Object3D(), column()];
  const { instanceMatrix } = new THREE.InstancedMesh(undefined, undefined, 5);
  for (let instance = 0; instance < 5; instance++) {
    scramble(node, random);
    node.updateMatrix();
    node.matrix.toArray(instanceMatrix.array, 16 * instance);
  }
  const mesh = Object.assign(new THREE.InstancedMesh(rig.geometry, plain(), 5), { instanceMatrix });
  rig.root.add(mesh);
  assertHeldInRandomPoses({ ...rig, mesh });
  Object.assign(rig.mesh, { isInstancedMesh: true, count: 5, instanceMatrix });
  assertHeldInRandomPoses(rig);
});

const skip = !THREE.InstancedMesh.prototype.setMorphAt && 'this release has no morphTexture';

test('instances with morph weights of their own', { skip }, () => {
  const geometry = addMorphs(new THREE.BoxGeometry(), true, () => [10, 0, 0]);
  const mesh = new THREE.InstancedMesh(geometry, plain(), 2);
  for (const weights of [
    [1, 2],
    [4, 3],
  ]) {
    weights.forEach((weight, i) => mesh.setMorphAt(i, { morphTargetInfluences: [weight] }));
    mesh.morphTexture.needsUpdate = true;
    assertAt(mesh, 10 * weights[1]);
    const [hit] = hitsAt(mesh, 10 * weights[1]);
    assert.ok(hit.object === mesh && hit.instanceId === 1);
  }
});
