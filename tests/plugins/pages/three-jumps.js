// Runs in Chromium: draws the first frame after a jump in three.js.

import { install } from 'cullproof/three';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';

const SIZE = 96;
const fox = await new GLTFLoader().loadAsync('/assets/character.glb');
const paint = new THREE.MeshLambertMaterial({ color: 'orange' });
const floorPaint = new THREE.MeshLambertMaterial();
const target = new THREE.WebGLRenderTarget(SIZE, SIZE);
let renderer;

/** Returns the name of the API that draws. */
export async function start(kind) {
  const forceWebGL = kind === 'WebGPURenderer on WebGL';
  renderer =
    kind === 'WebGLRenderer' ? new THREE.WebGLRenderer() : new THREE.WebGPURenderer({ forceWebGL });
  await renderer.init?.();
  renderer.setSize(SIZE, SIZE);
  renderer.shadowMap.enabled = true;
  renderer.info.autoReset = false;
  return renderer.backend?.isWebGPUBackend ? 'WebGPU' : 'WebGL';
}

function addFox(scene, x, y = 0) {
  const root = clone(fox.scene);
  root.position.set(x, y, 0);
  scene.add(root);
  const bone = root.getObjectByProperty('isBone', true);
  return { root, moveTo: (to) => bone.position.setX(to - x) };
}

function cameraAt(x) {
  const camera = new THREE.PerspectiveCamera(35, 1, 0.1, 50);
  camera.position.set(x, 2, 7);
  camera.lookAt(x, 0.7, 0);
  camera.updateMatrixWorld();
  return camera;
}

/** Each fills the scene, and returns the jump. The camera and the shadow map are about the origin. */
const CASES = {
  'a skin jumps into view'({ scene }) {
    const { moveTo } = addFox(scene, 30);
    return () => moveTo(0);
  },
  'a clip carries a tail into view'({ scene }) {
    const { root } = addFox(scene, -7.1);
    root.rotation.y = Math.PI / 2;
    const mixer = new THREE.AnimationMixer(root);
    mixer.clipAction(THREE.AnimationClip.findByName(fox.animations, 'dash')).play();
    return () => mixer.setTime(1.9);
  },
  'only its shadow is in view'({ scene }) {
    const { moveTo } = addFox(scene, 30, 8);
    return () => moveTo(0);
  },
  'a caster leaves the shadow map and enters the view'(stage) {
    const { moveTo } = addFox(stage.scene, 0);
    stage.camera = cameraAt(20);
    return () => moveTo(20);
  },
  "a skin jumps into an array camera's second view"(stage) {
    const cameras = [-10, 10].map((x, i) =>
      Object.assign(cameraAt(x), {
        viewport: new THREE.Vector4((i * SIZE) / 2, 0, SIZE / 2, SIZE),
      }),
    );
    // Older releases cull by the array camera's own frustum, so it must hold both views.
    stage.camera = new THREE.ArrayCamera(cameras);
    stage.camera.position.z = 40;
    const { moveTo } = addFox(stage.scene, 90);
    return () => moveTo(10);
  },
  'weights that add up to 2 double the jump'({ scene }) {
    const { root, moveTo } = addFox(scene, 30);
    for (const mesh of root.getObjectsByProperty('isSkinnedMesh', true)) {
      mesh.geometry = mesh.geometry.clone();
      const { array, count } = mesh.geometry.attributes.skinIndex;
      const weights = Array.from({ length: 4 * count }, (_, i) => (i % 4 ? 0 : 2));
      array.fill(0);
      mesh.geometry.setAttribute('skinWeight', new THREE.Float32BufferAttribute(weights, 4));
    }
    return () => moveTo(15);
  },
  'morphs stack'({ scene }) {
    const geometry = new THREE.BoxGeometry().translate(30, 1, 0);
    const slid = geometry.clone().translate(-10, 0, 0).attributes.position;
    geometry.morphAttributes.position = [slid, slid];
    const mesh = new THREE.Mesh(geometry);
    scene.add(mesh);
    return () => mesh.morphTargetInfluences.fill(1.5);
  },
  'an instance moves'({ scene }) {
    const mesh = new THREE.InstancedMesh(new THREE.BoxGeometry(), undefined, 2);
    scene.add(mesh.translateX(30));
    return () => {
      mesh.setMatrixAt(1, new THREE.Matrix4().makeTranslation(-30, 1, 0));
      mesh.instanceMatrix.needsUpdate = true;
    };
  },
  'a skin jumps out of view'({ scene }) {
    const { moveTo } = addFox(scene, 0);
    return () => moveTo(30);
  },
};

export const caseNames = Object.keys(CASES);

const sun = new THREE.DirectionalLight('white', 2);
sun.position.set(0, 20, 0.1);
sun.castShadow = true;
sun.shadow.mapSize.set(128, 128);
const floor = new THREE.Mesh(new THREE.PlaneGeometry(60, 20).rotateX(-Math.PI / 2), floorPaint);
floor.receiveShadow = true;
const world = new THREE.Scene().add(sun, new THREE.AmbientLight(), floor);

/** `culling` is 'off', 'stock' or 'plug-in'. */
export async function drawJump(name, culling) {
  const uninstall = culling === 'plug-in' ? install(THREE) : null;
  const stage = { scene: new THREE.Group(), camera: cameraAt(0) };
  const jump = CASES[name](stage);
  for (const mesh of stage.scene.getObjectsByProperty('isMesh', true)) {
    Object.assign(mesh, { material: paint, castShadow: true, frustumCulled: culling !== 'off' });
  }
  world.add(stage.scene);
  renderer.setRenderTarget(target);
  for (const step of [null, null, jump]) {
    await new Promise(requestAnimationFrame); // WebGPURenderer poses once a frame of the browser's.
    step?.();
    renderer.info.reset();
    renderer.render(world, stage.camera);
  }
  const { triangles } = renderer.info.render;
  let pixels = new Uint8Array(4 * SIZE * SIZE);
  if (renderer.isWebGLRenderer) renderer.readRenderTargetPixels(target, 0, 0, SIZE, SIZE, pixels);
  else pixels = await renderer.readRenderTargetPixelsAsync(target, 0, 0, SIZE, SIZE);
  world.remove(stage.scene);
  uninstall?.();
  return { pixels, triangles };
}
