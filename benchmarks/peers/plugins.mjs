// The web plug-ins against the engines' own work. One JSON request per line in, one reply per line out.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { install as installInBabylon } from '../../plugins/web/babylon.js';
import { install } from '../../plugins/web/three.js';

/** By name: `prepare` is not timed, and `run` is. Both engines' scenes fill it. */
let work = {};

async function loadThree({ path, clip, count }) {
  install(THREE);
  const withoutTextures = () => ({
    name: 'plain',
    loadMaterial: async () => new THREE.MeshBasicMaterial(),
  });
  const bytes = new Uint8Array(readFileSync(path)).buffer;
  const gltf = await new GLTFLoader().register(withoutTextures).parseAsync(bytes, '');
  const animation = gltf.animations.find(({ name }) => name === clip);
  const characters = Array.from({ length: count }, (_, i) => {
    const root = clone(gltf.scene);
    root.position.set(i % 10, 0, i / 10);
    root.rotation.y = i;
    const mixer = new THREE.AnimationMixer(root);
    mixer.clipAction(animation).play();
    mixer.setTime((animation.duration * (i + 0.5)) / count);
    root.updateMatrixWorld(true);
    return root.getObjectsByProperty('isSkinnedMesh', true);
  });
  const meshes = characters.flat();
  // A character in view meets all six planes, which is the most work.
  const camera = new THREE.OrthographicCamera(-1e4, 1e4, 1e4, -1e4, -1e4, 1e4);
  const frustum = new THREE.Frustum().setFromProjectionMatrix(camera.projectionMatrix);

  function cull(list) {
    for (let i = 0; i < list.length; i++) {
      if (!frustum.intersectsObject(list[i])) throw new Error('every mesh should be in view');
    }
  }
  const newcomer = characters[count >> 1];
  function forgetBounds() {
    for (const mesh of newcomer) {
      mesh.geometry = mesh.geometry.clone();
      mesh.boundingSphere = null;
    }
  }
  work = {
    pass: { run: () => cull(meshes) },
    stock_pose: {
      run() {
        for (let i = 0; i < count; i++) characters[i][0].skeleton.update();
      },
    },
    first: { prepare: forgetBounds, run: () => cull(newcomer) },
    stock_first: {
      prepare: forgetBounds,
      run: () => newcomer.forEach((mesh) => mesh.computeBoundingSphere()),
    },
  };
}

async function loadBabylon({ path, clip, count }) {
  const BABYLON = await import('@babylonjs/core');
  await import('@babylonjs/loaders/glTF/2.0/index.js');
  BABYLON.Logger.LogLevels = BABYLON.Logger.NoneLogLevel;
  const engine = new BABYLON.NullEngine();

  async function crowd(size) {
    const scene = new BABYLON.Scene(engine);
    const container = await BABYLON.LoadAssetContainerAsync(
      new Uint8Array(readFileSync(path)),
      scene,
      {
        pluginExtension: '.glb',
        pluginOptions: { gltf: { skipMaterials: true, animationStartMode: 0 } },
      },
    );
    for (let i = 0; i < size; i++) {
      const { rootNodes, animationGroups } = container.instantiateModelsToScene((name) => name);
      rootNodes[0].position.set(i % 10, 0, i / 10);
      const group = animationGroups.find(({ name }) => name === clip);
      group.start().goToFrame((group.to * (i + 0.5)) / size);
    }
    installInBabylon(scene);
    return scene;
  }
  const [many, one] = [await crowd(count), await crowd(1)];
  const refresh = (scene) => scene.onBeforeActiveMeshesEvaluationObservable.notifyObservers(scene);
  function pose(scene) {
    scene.incrementRenderId();
    for (const skeleton of scene.skeletons) skeleton.prepare();
  }
  /** The engine places every mesh once a pass, whether or not the plug-in asks first. */
  function poseAndPlace(scene) {
    pose(scene);
    for (const mesh of scene.meshes) mesh.computeWorldMatrix();
  }
  const newcomer = one.meshes.filter((mesh) => mesh.skeleton);
  function forgetBounds() {
    poseAndPlace(one);
    for (const { geometry } of newcomer) geometry.onGeometryUpdated?.(geometry, 'position');
  }
  work = {
    pass: { prepare: () => poseAndPlace(many), run: () => refresh(many) },
    stock_pose: { run: () => pose(many) },
    first: { prepare: forgetBounds, run: () => refresh(one) },
    stock_first: { run: () => newcomer.forEach((mesh) => mesh.refreshBoundingInfo(true, true)) },
  };
  return `Babylon.js ${BABYLON.Engine.Version}`;
}

const requests = {
  version: () => `three.js 0.${THREE.REVISION} on Node ${process.versions.node}`,
  load_three: loadThree,
  load_babylon: loadBabylon,
  run: ({ name, steps }) =>
    steps.map(() => {
      work[name].prepare?.();
      const start = performance.now();
      work[name].run();
      return [(performance.now() - start) / 1000, null];
    }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify((await requests[request.call](request)) ?? null));
}
process.exit(); // Babylon.js leaves timers running.
