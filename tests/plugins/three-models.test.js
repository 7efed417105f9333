// cullproof/three on real models: every vertex is held, and the box is tight.
import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { test } from 'node:test';
import { install, liveBounds } from '../../plugins/web/three.js';
import { bytesPerCall } from './support/allocation.js';
import { FOX, movingModels } from './support/models.js';
import { median, seeded } from './support/random.js';
import { assertHeld, diagonal, load, scramble, THREE } from './support/three.js';

const POSE_COUNT = 12;
const moves = (node) => node.isSkinnedMesh || node.isInstancedMesh || node.morphTargetInfluences;

/** For each model with clips, the median of its live diagonals over the exact ones. */
const tightness = new Map();

for (const path of movingModels()) {
  test(`${basename(path)}: no vertex is outside`, async () => {
    const [gltf, random] = [await load(path), seeded(3)];
    const [root, meshes, nodes] = [gltf.scene, [], []];
    root.traverse((node) => nodes.push(node) && moves(node) && meshes.push(node));
    assert.ok(meshes.length > 0);
    function check() {
      root.updateMatrixWorld();
      const boxes = meshes.map(assertHeld);
      return boxes.map(({ live, exact }) => diagonal(live) / diagonal(exact));
    }

    const mixer = new THREE.AnimationMixer(root);
    const anyClip = () => gltf.animations[Math.floor(random(0, gltf.animations.length))].clone();
    function play(clip, weight) {
      Object.assign(mixer.clipAction(clip).play(), { weight, time: random(0, clip.duration) });
      mixer.update(0);
    }
    const ratios = [];
    for (let pose = 0; pose < POSE_COUNT && gltf.animations.length > 0; pose++) {
      const share = random();
      play(anyClip(), share);
      play(anyClip(), 1 - share);
      ratios.push(...check());
      play(THREE.AnimationUtils.makeClipAdditive(anyClip()), random(0.5, 2));
      check();
      mixer.stopAllAction();
    }
    if (ratios.length > 0) tightness.set(basename(path), median(ratios));

    for (let pose = 0; pose < POSE_COUNT; pose++) {
      for (const node of nodes) scramble(node, random);
      for (const mesh of meshes) {
        mesh.morphTargetInfluences &&= mesh.morphTargetInfluences.map(() => random(-2, 2));
      }
      check();
    }
  });
}

test('on blended clips, the median diagonal is at most 1.15 times the exact one', (t) => {
  for (const [name, ratio] of tightness) t.diagnostic(`${name}: ${ratio.toFixed(3)}`);
  assert.ok(median([...tightness.values()]) <= 1.15);
});

test('a frame allocates nothing', async (t) => {
  t.after(install(THREE));
  const { scene, animations } = await load(FOX);
  const mixer = new THREE.AnimationMixer(scene);
  mixer.clipAction(THREE.AnimationClip.findByName(animations, 'puff')).play();
  mixer.setTime(1.4);
  const instanced = new THREE.InstancedMesh(new THREE.BoxGeometry(), undefined, 4);
  scene.add(instanced).updateMatrixWorld();
  const meshes = scene.getObjectsByProperty('isMesh', true);
  for (const mesh of meshes) mesh.castShadow = true;
  const [inView, outOfView, box] = [new THREE.Frustum(), new THREE.Frustum(), new THREE.Box3()];
  outOfView.planes[5].constant = -100.5;
  function frame() {
    instanced.instanceMatrix.needsUpdate = true;
    for (let i = 0; i < meshes.length; i++) {
      assert.ok(inView.intersectsObject(meshes[i]) && !outOfView.intersectsObject(meshes[i]));
      liveBounds(meshes[i], box);
    }
  }
  assert.ok(bytesPerCall(frame) < 4);
  assert.ok(bytesPerCall(() => meshes.slice()) > 12, 'the measure sees an allocation');
});
