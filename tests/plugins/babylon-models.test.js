// cullproof/babylon on real models: every vertex is held, and the box is tight.
import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { test } from 'node:test';
import { install } from '../../plugins/web/babylon.js';
import { assertHeld, BABYLON, load, newScene, scramble } from './support/babylon.js';
import { movingModels } from './support/models.js';
import { median, seeded } from './support/random.js';

const POSE_COUNT = 8;

/** For each model with clips, the median of its live diagonals over the exact ones. */
const tightness = new Map();

for (const path of movingModels()) {
  test(`${basename(path)}: no vertex is outside`, async (t) => {
    const [scene, random] = [newScene(), seeded(5)];
    t.after(() => scene.dispose());
    install(scene);
    scene.useConstantAnimationDeltaTime = true;
    const container = await load(path, scene);
    container.addAllToScene();
    const meshes = scene.meshes.filter(
      (mesh) => mesh.geometry && (mesh.skeleton || mesh.morphTargetManager),
    );
    if (meshes.length === 0) return t.skip('it has only instances, which the engine bounds itself');
    function check() {
      scene.render();
      return meshes.map(assertHeld);
    }

    const clips = container.animationGroups;
    const anyClip = () =>
      clips[Math.floor(random(0, clips.length))].clone('copy', undefined, true, true);
    function play(clip, weight) {
      clip.start(true).setWeightForAllAnimatables(weight);
      clip.goToFrame(random(clip.from, clip.to));
      return clip;
    }
    const ratios = [];
    for (let pose = 0; pose < POSE_COUNT && clips.length > 0; pose++) {
      const share = random();
      const playing = [play(anyClip(), share), play(anyClip(), 1 - share)];
      ratios.push(...check());
      playing.push(play(BABYLON.AnimationGroup.MakeAnimationAdditive(anyClip()), random()));
      check();
      for (const clip of playing) clip.stop();
    }
    if (ratios.length > 0) tightness.set(basename(path), median(ratios));

    for (let pose = 0; pose < POSE_COUNT; pose++) {
      for (const node of [...scene.transformNodes, ...scene.meshes]) scramble(node, random);
      for (const { morphTargetManager: manager } of meshes) {
        for (let i = 0; i < (manager?.numTargets ?? 0); i++)
          manager.getTarget(i).influence = random(-2, 2);
      }
      check();
    }
  });
}

test('on blended clips, the median diagonal is at most 1.15 times the exact one', (t) => {
  for (const [name, ratio] of tightness) t.diagnostic(`${name}: ${ratio.toFixed(3)}`);
  assert.ok(median([...tightness.values()]) <= 1.15);
});
