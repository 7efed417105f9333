// three.js doing the benchmarks' work. One JSON request per line in, one JSON reply per line out.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';

const bytesOf = (path) => new Uint8Array(readFileSync(path)).buffer;
const unitCube = new THREE.Box3().setFromCenterAndSize(new THREE.Vector3(), new THREE.Vector3(1, 1, 1));
let matrices = [], boxes = [], frusta = [], characters = [];

function countVisible(step) {
  const frustum = frusta[step % frusta.length];
  let count = 0;
  for (let i = 0; i < boxes.length; i++) if (frustum.intersectsBox(boxes[i])) count++;
  return count;
}

function pose(step) {
  for (const { root, mixer, start } of characters) {
    mixer.setTime(start + step / 60);
    root.updateMatrixWorld(true);
  }
  return characters.length;
}

// Each is timed, and returns a count that the caller compares with its own.
const work = {
  cull: countVisible,
  move_and_cull(step) {
    for (let i = 0; i < boxes.length; i++) boxes[i].copy(unitCube).applyMatrix4(matrices[i]);
    return countVisible(step);
  },
  pose,
  pose_and_bound(step) {
    pose(step);
    for (const { meshes } of characters) for (const mesh of meshes) mesh.computeBoundingBox();
    return characters.length;
  },
};

const requests = {
  version: () => `three.js 0.${THREE.REVISION} on Node ${process.versions.node}`,

  load_cubes({ path, cameras }) {
    const values = new Float64Array(bytesOf(path));
    matrices = Array.from({ length: values.length / 16 }, (_, i) => new THREE.Matrix4().fromArray(values, 16 * i));
    boxes = matrices.map((matrix) => unitCube.clone().applyMatrix4(matrix));
    frusta = cameras.map((each) => new THREE.Frustum().setFromProjectionMatrix(new THREE.Matrix4().fromArray(each)));
  },

  async load_characters({ path, clip, starts }) {
    const withoutTextures = () => ({ name: 'plain', loadMaterial: async () => new THREE.MeshBasicMaterial() });
    const gltf = await new GLTFLoader().register(withoutTextures).parseAsync(bytesOf(path), '');
    characters = starts.map((start) => {
      const root = clone(gltf.scene);
      const mixer = new THREE.AnimationMixer(root);
      mixer.clipAction(gltf.animations[clip]).play();
      return { root, mixer, start, meshes: root.getObjectsByProperty('isSkinnedMesh', true) };
    });
  },

  run: ({ name, steps }) => steps.map((step) => {
    const start = performance.now();
    const count = work[name](step);
    return [(performance.now() - start) / 1000, count];
  }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify((await requests[request.call](request)) ?? null));
}
