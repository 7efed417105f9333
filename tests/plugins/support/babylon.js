// Babylon.js on its NullEngine, rigs to pose in it, and the slow way to bound them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import * as BABYLON from '@babylonjs/core';
import '@babylonjs/loaders/glTF/2.0/index.js';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { readBuffer } from './models.js';

export { BABYLON };

const { Matrix, Vector3 } = BABYLON;

BABYLON.Logger.LogLevels = BABYLON.Logger.NoneLogLevel;
// Left alone, Babylon.js downloads this decoder.
BABYLON.MeshoptCompression._Default = {
  decodeGltfBufferAsync: (source, count, stride, mode, filter) =>
    MeshoptDecoder.decodeGltfBufferAsync(count, stride, source, mode, filter),
};
const engine = new BABYLON.NullEngine();
engine.getCaps().instancedArrays = true; // Without it, thin instances are refused.

export function newScene() {
  const scene = new BABYLON.Scene(engine);
  const camera = new BABYLON.TargetCamera('camera', new Vector3(0, 0, -20), scene);
  const view = { orthoLeft: -1, orthoRight: 1, orthoBottom: -1, orthoTop: 1, maxZ: 40 };
  Object.assign(camera, { mode: BABYLON.Camera.ORTHOGRAPHIC_CAMERA, ...view });
  return scene;
}

export function load(path, scene) {
  const gltf = { skipMaterials: true, animationStartMode: 0 };
  let [source, pluginExtension] = [new Uint8Array(readFileSync(path)), '.glb'];
  if (path.endsWith('.gltf')) {
    const document = JSON.parse(readFileSync(path, 'utf8'));
    for (const buffer of document.buffers) {
      const bytes = readBuffer(path, buffer.uri).toString('base64');
      buffer.uri = `data:application/octet-stream;base64,${bytes}`;
    }
    [source, pluginExtension] = [`data:${JSON.stringify(document)}`, '.gltf'];
  }
  return BABYLON.LoadAssetContainerAsync(source, scene, {
    pluginExtension,
    pluginOptions: { gltf },
  });
}

/** A 1 m cube about the origin, whose vertices follow each of its bones equally. */
export function cube(scene, boneCount = 1) {
  const mesh = BABYLON.CreateBox('hero', { updatable: true }, scene);
  const skeleton = new BABYLON.Skeleton('skeleton', 'skeleton', scene);
  const bones = Array.from({ length: boneCount }, () => new BABYLON.Bone('bone', skeleton));
  for (const [suffix, first] of boneCount > 4
    ? [
        ['', 0],
        ['Extra', 4],
      ]
    : [['', 0]]) {
    const each = (value) =>
      Float32Array.from({ length: 4 * 24 }, (_, i) =>
        first + (i % 4) < boneCount ? value(first + (i % 4)) : 0,
      );
    mesh.setVerticesData(
      `matricesIndices${suffix}`,
      each((joint) => joint),
      true,
      4,
    );
    mesh.setVerticesData(
      `matricesWeights${suffix}`,
      each(() => 1 / boneCount),
      true,
      4,
    );
  }
  Object.assign(mesh, { skeleton, numBoneInfluencers: boneCount > 4 ? 8 : 4 });
  return { mesh, bones, moveTo: (x) => bones.at(-1).setPosition(new Vector3(x * boneCount, 0, 0)) };
}

/** Gives `mesh` a morph target for each distance, which moves all of it that far along x. */
export function addMorphs(mesh, ...distances) {
  const manager = new BABYLON.MorphTargetManager(mesh.getScene());
  const targets = distances.map((distance) => {
    const target = new BABYLON.MorphTarget('slide', 0, mesh.getScene());
    target.setPositions(slid(mesh.getVerticesData('position'), distance));
    manager.addTarget(target);
    return target;
  });
  mesh.morphTargetManager = manager;
  return targets;
}

export const slid = (positions, x) =>
  Float32Array.from(positions, (value, i) => value + (i % 3 ? 0 : x));

/** Renders a frame that sees 2 m about `x`, and says whether `mesh` was in it. */
export function isDrawnAt(mesh, x) {
  const scene = mesh.getScene();
  scene.activeCamera.position.x = x;
  scene.render();
  return scene.getActiveMeshes().contains(mesh);
}

export function pickAt(scene, x) {
  return scene.pickWithRay(new BABYLON.Ray(new Vector3(x + 0.03, 0.07, -50), Vector3.Forward()));
}

/**
 * Asserts that the mesh's box and sphere hold every vertex, as posed one at a time by the engine.
 * Returns the box's diagonal over the exact one, both in the mesh's own space.
 */
export function assertHeld(mesh) {
  const positions = (mesh.sourceMesh ?? mesh).getPositionData(true, true);
  const { minimum, maximum, boundingSphere } = mesh.getBoundingInfo();
  const [low, high] = [new Vector3().setAll(Infinity), new Vector3().setAll(-Infinity)];
  const [point, world] = [new Vector3(), mesh.getWorldMatrix()];
  let radius = 0;
  for (const matrix of mesh.hasThinInstances
    ? mesh.thinInstanceGetWorldMatrices()
    : [Matrix.Identity()]) {
    for (let at = 0; at < positions.length; at += 3) {
      Vector3.TransformCoordinatesToRef(point.fromArray(positions, at), matrix, point);
      low.minimizeInPlace(point);
      high.maximizeInPlace(point);
      Vector3.TransformCoordinatesToRef(point, world, point);
      radius = Math.max(radius, Vector3.Distance(point, boundingSphere.centerWorld));
    }
  }
  const isHeld = ['x', 'y', 'z'].every(
    (axis) => minimum[axis] <= low[axis] && high[axis] <= maximum[axis],
  );
  assert.ok(isHeld, `${mesh.name}: ${low} to ${high} is not within ${minimum} to ${maximum}`);
  assert.ok(radius <= boundingSphere.radiusWorld, `${mesh.name} leaves its sphere`);
  return Vector3.Distance(minimum, maximum) / Vector3.Distance(low, high);
}

/** Moves, turns, and scales unevenly, with mirroring. */
export function scramble(node, random) {
  const scale = () => random(0.6, 1.5) * (random() < 0.2 ? -1 : 1);
  node.position = new Vector3(random(-3, 3), random(-3, 3), random(-3, 3));
  node.rotationQuaternion = BABYLON.Quaternion.FromEulerAngles(
    random(0, 7),
    random(0, 7),
    random(0, 7),
  );
  node.scaling = new Vector3(scale(), scale(), scale());
}
