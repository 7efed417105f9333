// Runs in Chromium: draws the first frame after a jump in Babylon.js.

import { install } from 'cullproof/babylon';
import * as BABYLON from '/babylon-engine.js';

const { Vector3 } = BABYLON;
const SIZE = 96;
let engine;

export function start() {
  const canvas = Object.assign(document.createElement('canvas'), { width: SIZE, height: SIZE });
  engine = new BABYLON.Engine(canvas, false, { preserveDrawingBuffer: true });
  return 'WebGL';
}

/** Spawns a copy of the fox. The file's x is the opposite of the scene's. */
async function addFox(scene, x, y = 0) {
  const pluginOptions = { gltf: { animationStartMode: 0, skipMaterials: true } };
  const container = await BABYLON.LoadAssetContainerAsync('/assets/character.glb', scene, {
    pluginOptions,
  });
  const { rootNodes, skeletons } = container.instantiateModelsToScene();
  rootNodes[0].position.set(x, y, 0);
  const bone = skeletons[0].bones[0].getTransformNode();
  const meshes = rootNodes[0].getChildMeshes();
  for (const mesh of meshes) mesh.hasVertexAlpha = false; // Blended meshes cast no shadow.
  return { meshes, moveTo: (to) => bone.position.set(x - to, 0, 0) };
}

function addShadows(scene, Generator, meshes) {
  const generator = new Generator(256, scene.getLightByName('sun'));
  for (const mesh of meshes) generator.addShadowCaster(mesh);
  return generator;
}

/** Each fills the scene, and returns the jump. The camera looks at the origin. */
const CASES = {
  async 'a spawned copy jumps into view'(scene) {
    const { moveTo } = await addFox(scene, 30);
    return () => moveTo(0);
  },
  async 'only its shadow is in view'(scene) {
    const { meshes, moveTo } = await addFox(scene, 30, 8);
    addShadows(scene, BABYLON.ShadowGenerator, meshes);
    return () => moveTo(0);
  },
  async 'only its cascaded shadow is in view'(scene) {
    const { meshes, moveTo } = await addFox(scene, 30, -20);
    addShadows(scene, BABYLON.CascadedShadowGenerator, meshes).depthClamp = false;
    return () => moveTo(0).addInPlaceFromFloats(0, 60, 0);
  },
  async 'an instance jumps into view'(scene) {
    const { meshes, moveTo } = await addFox(scene, 60);
    for (const mesh of meshes) {
      const instance = mesh.createInstance('instance');
      instance.parent = mesh.parent;
      instance.position.x += 30;
    }
    return () => moveTo(30);
  },
  async 'submeshes jump into view'(scene) {
    const { meshes, moveTo } = await addFox(scene, 30);
    for (const mesh of meshes) mesh.subdivide(3);
    return () => moveTo(0);
  },
  async 'weights that add up to 2 change nothing'(scene) {
    const { meshes, moveTo } = await addFox(scene, 30);
    for (const mesh of meshes) {
      mesh.setVerticesData(
        'matricesWeights',
        mesh.getVerticesData('matricesWeights').map((weight) => 2 * weight),
      );
    }
    return () => moveTo(0);
  },
  'morphs stack, and one is edited in place'(scene) {
    const mesh = BABYLON.CreateBox('box', {}, scene);
    mesh.position.set(30, 1, 0);
    const manager = new BABYLON.MorphTargetManager(scene);
    const targets = [0, 1].map(() => new BABYLON.MorphTarget('slide', 0.1, scene));
    const slide = (value, i) => value - (i % 3 ? 0 : 10);
    for (const target of targets) {
      target.setPositions(mesh.getVerticesData('position').map(slide));
      manager.addTarget(target);
    }
    mesh.morphTargetManager = manager;
    return () => {
      const positions = targets[1].getPositions();
      Object.assign(positions, positions.map(slide));
      manager.synchronize();
      for (const target of targets) target.influence = 1;
    };
  },
  async 'a skin jumps out of view'(scene) {
    const { moveTo } = await addFox(scene, 0);
    return () => moveTo(30);
  },
};

export const caseNames = Object.keys(CASES);

/**
 * `culling` is 'off', 'stock' or 'plug-in'. A light fits its shadow map to its casters' boxes even
 * with culling off, so 'off' also has the plug-in's boxes, settled over two more frames.
 */
export async function drawJump(name, culling) {
  const scene = new BABYLON.Scene(engine);
  if (culling !== 'stock') install(scene);
  scene.skipFrustumClipping = culling === 'off';
  const camera = new BABYLON.TargetCamera('camera', new Vector3(0, 2, -7), scene);
  camera.setTarget(new Vector3(0, 0.7, 0));
  camera.maxZ = 20;
  const sun = new BABYLON.DirectionalLight('sun', new Vector3(0, -1, 0.01), scene);
  Object.assign(sun, { position: new Vector3(0, 20, 0), shadowMinZ: 0, shadowMaxZ: 40 });
  BABYLON.CreateGround('floor', { width: 20, height: 20 }, scene).receiveShadows = true;
  const jump = await CASES[name](scene);

  const steps = [null, null, jump, ...(culling === 'off' ? [null, null] : [])];
  for (const step of steps) {
    await scene.whenReadyAsync(true);
    step?.();
    engine.beginFrame();
    scene.render();
    engine.endFrame();
  }
  const triangles = scene.getActiveIndices() / 3;
  const pixels = await engine.readPixels(0, 0, SIZE, SIZE);
  scene.dispose();
  return { pixels, triangles };
}
