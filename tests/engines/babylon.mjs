// Babylon.js on its NullEngine, behind the interface that serve.mjs expects.
import { readFileSync } from 'node:fs';
import * as BABYLON from '@babylonjs/core';
import '@babylonjs/loaders/glTF/2.0/index.js';
import draco3d from 'draco3dgltf';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { isGlb, readBuffer } from './files.mjs';

const { Frustum, Matrix, Vector3 } = BABYLON;
const FRAMES_PER_SECOND = 60;

// Left alone, Babylon.js downloads both decoders.
globalThis.DracoDecoderModule = () => draco3d.createDecoderModule();
BABYLON.DracoDecoder.DefaultConfiguration = { numWorkers: 0, jsModule: DracoDecoderModule, fallbackUrl: 'unused' };
BABYLON.MeshoptCompression._Default = {
  decodeGltfBufferAsync: (source, count, stride, mode, filter) =>
    MeshoptDecoder.decodeGltfBufferAsync(count, stride, source, mode, filter),
};
const engine = new BABYLON.NullEngine();

function selfContained(path) {
  if (isGlb(path)) return [new Uint8Array(readFileSync(path)), '.glb'];
  // The loader knows meshopt only by its older name.
  const document = JSON.parse(readFileSync(path, 'utf8').replaceAll('KHR_meshopt', 'EXT_meshopt'));
  for (const buffer of document.buffers.filter(({ uri }) => uri)) {
    buffer.uri = `data:application/octet-stream;base64,${readBuffer(path, buffer.uri).toString('base64')}`;
  }
  return [`data:${JSON.stringify(document)}`, '.gltf'];
}

export async function load(path) {
  const scene = new BABYLON.Scene(engine);
  const [source, pluginExtension] = selfContained(path);
  let document;
  const gltf = { skipMaterials: true, animationStartMode: 0, onParsed: ({ json }) => { document = json; } };
  const loaded = await BABYLON.ImportMeshAsync(source, scene, { pluginExtension, pluginOptions: { gltf } });

  const meshes = new Map();
  document.nodes.forEach((node, index) => node._primitiveBabylonMeshes?.forEach(
    (mesh, primitive) => meshes.set(`${index}/${primitive}`, describe(mesh)),
  ));
  const restores = loaded.animationGroups.flatMap((group) => group.targetedAnimations).map(
    ({ target, animation: { targetProperty } }) => {
      const value = target[targetProperty].clone?.() ?? target[targetProperty];
      return () => { target[targetProperty] = value.clone?.() ?? value; };
    },
  );
  let playing = null;

  function pose(clip, time) {
    if (clip !== playing) restores.forEach((restore) => restore());
    playing = clip;
    const group = document.animations?.[clip]?._babylonAnimationGroup;
    for (const { target, animation } of group?.targetedAnimations ?? []) {
      const value = animation.evaluate(time * FRAMES_PER_SECOND);
      target[animation.targetProperty] = value.clone?.() ?? value;
    }
    // Unforced, as in a frame: a mesh that has not moved does not update its bounds.
    scene.incrementRenderId();
    for (const node of loaded.meshes[0].getDescendants()) node.computeWorldMatrix();
    for (const skeleton of loaded.skeletons) skeleton.prepare(true);
  }

  /** For each mesh, its own bounds and those of a clone, of that one's clone, and of a spawned copy. */
  function copiedBounds() {
    const { meshes: own, transformNodes, skeletons } = loaded;
    const container = Object.assign(new BABYLON.AssetContainer(scene), { meshes: [...own], transformNodes, skeletons });
    const spawned = container.instantiateModelsToScene().rootNodes.flatMap((root) => root.getChildMeshes());
    const bounds = (mesh) => {
      const { minimum, maximum } = mesh.getBoundingInfo();
      return [mesh.alwaysSelectAsActiveMesh, minimum.asArray(), maximum.asArray()];
    };
    return new Map([...meshes].map(([key, { object }]) => {
      const clone = object.clone('copy', null, true);
      const copies = [clone, clone.clone('copy of a copy', null, true)];
      if (!object.isAnInstance) copies.push(spawned.find((mesh) => mesh.source === object));
      return [key, [object, ...copies].map(bounds)];
    }));
  }
  pose(null, 0);
  return { meshes, pose, copiedBounds, scope: { BABYLON, meshes: loaded.meshes }, dispose: () => scene.dispose() };
}

function describe(mesh) {
  const indices = mesh.getIndices();
  return {
    object: mesh,
    vertexCount: mesh.getTotalVertices(),
    indices: indices?.length ? [...new Set(indices)] : null,
    sphere() {
      const { centerWorld, radiusWorld } = mesh.getBoundingInfo().boundingSphere;
      return { center: centerWorld.asArray(), radius: radiusWorld };
    },
    points() {
      const [points, vertex] = [[], new Vector3()];
      const local = (mesh.sourceMesh ?? mesh).getPositionData(true, true);
      for (const copy of mesh.hasThinInstances ? mesh.thinInstanceGetWorldMatrices() : [Matrix.Identity()]) {
        const matrix = copy.multiply(mesh.getWorldMatrix());
        for (let at = 0; at < local.length; at += 3) {
          Vector3.TransformCoordinatesFromFloatsToRef(local[at], local[at + 1], local[at + 2], matrix, vertex);
          points.push(vertex.x, vertex.y, vertex.z);
        }
      }
      return points;
    },
    cull(eye, target, near, far) {
      const view = Matrix.LookAtLH(new Vector3(...eye), new Vector3(...target), new Vector3(0.3, 1, 0.2));
      const planes = Frustum.GetPlanes(view.multiply(Matrix.PerspectiveFovLH(0.35, 1, near, far)));
      return {
        inView: Frustum.IsPointInFrustum(new Vector3(...target), planes),
        culled: !mesh.alwaysSelectAsActiveMesh && !mesh.isInFrustum(planes),
      };
    },
  };
}
