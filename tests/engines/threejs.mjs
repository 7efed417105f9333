// three.js, behind the interface that serve.mjs expects.
import { readFileSync } from 'node:fs';
import draco3d from 'draco3dgltf';
import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { ownBytes, readBuffer } from './files.mjs';

const draco = await draco3d.createDecoderModule();

/** DRACOLoader needs web workers, and downloads its decoder. */
const localDraco = {
  preload() {},
  decodeDracoFile(bytes, done, attributeIds) {
    const [decoder, mesh, geometry] = [new draco.Decoder(), new draco.Mesh(), new THREE.BufferGeometry()];
    decoder.DecodeArrayToMesh(new Int8Array(bytes), bytes.byteLength, mesh);
    for (const [name, id] of Object.entries(attributeIds)) {
      const [attribute, decoded] = [decoder.GetAttributeByUniqueId(mesh, id), new draco.DracoFloat32Array()];
      decoder.GetAttributeFloatForAllPoints(mesh, attribute, decoded);
      const values = Float32Array.from({ length: decoded.size() }, (_, i) => decoded.GetValue(i));
      geometry.setAttribute(name, new THREE.BufferAttribute(values, attribute.num_components()));
    }
    done(geometry);
  },
};

export async function load(path) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).setDRACOLoader(localDraco);
  loader.register((parser) => {
    const embedded = parser.loadBuffer.bind(parser);
    parser.loadBuffer = async (index) => {
      const { uri } = parser.json.buffers[index];
      return uri ? ownBytes(readBuffer(path, uri)) : embedded(index);
    };
    return { name: 'no_images', loadMaterial: async () => new THREE.MeshBasicMaterial() };
  });
  const gltf = await loader.parseAsync(ownBytes(readFileSync(path)), '');
  gltf.scene.updateMatrixWorld(true);

  const meshes = new Map();
  const counts = {};
  gltf.scene.traverse((object) => {
    if (!object.geometry) return;
    let owner = object;
    while (gltf.parser.associations.get(owner)?.nodes === undefined) owner = owner.parent;
    const node = gltf.parser.associations.get(owner).nodes;
    counts[node] = (counts[node] ?? -1) + 1;
    meshes.set(`${node}/${counts[node]}`, describe(object));
    object.intersectsFrustum(new THREE.Frustum()); // The first frame, drawn at rest.
  });

  const mixer = new THREE.AnimationMixer(gltf.scene);
  function pose(clip, time) {
    mixer.stopAllAction();
    if (clip !== null) {
      Object.assign(mixer.clipAction(gltf.animations[clip]).play(), { paused: true, time });
      mixer.update(0);
    }
    gltf.scene.updateMatrixWorld(true);
  }

  /** For each mesh, its own bounds and those of a copy. */
  function copiedBounds() {
    const [originals, copies] = [gltf.scene, clone(gltf.scene)].map((root) => root.getObjectsByProperty('isObject3D', true));
    const bounds = (object) => [object.frustumCulled, object.boundingSphere ?? object.geometry.boundingSphere];
    return new Map([...meshes].map(([key, { object }]) => [key, [object, copies[originals.indexOf(object)]].map(bounds)]));
  }
  return { meshes, pose, copiedBounds, scope: { THREE, gltf } };
}

function describe(object) {
  const { geometry } = object;
  const vertexCount = geometry.attributes.position.count;
  return {
    object,
    vertexCount,
    indices: geometry.index && [...new Set(geometry.index.array)],
    measureNow: !object.isSkinnedMesh ? undefined : () => {
      object.boundingSphere = null;
      object.intersectsFrustum(new THREE.Frustum());
      return object.boundingSphere;
    },
    sphere(own = object.boundingSphere ?? geometry.boundingSphere) {
      const { center, radius } = own.clone().applyMatrix4(object.matrixWorld);
      return { center: center.toArray(), radius };
    },
    points() {
      const [points, vertex, matrix] = [[], new THREE.Vector3(), new THREE.Matrix4()];
      // Points and lines cannot give their morphed vertices, but a mesh with the same data can.
      const { morphTargetInfluences } = object;
      const mesh = object.isMesh ? object : Object.assign(new THREE.Mesh(geometry), { morphTargetInfluences });
      for (let copy = 0; copy < (object.isInstancedMesh ? object.count : 1); copy++) {
        if (object.isInstancedMesh) object.getMatrixAt(copy, matrix);
        matrix.premultiply(object.matrixWorld);
        for (let index = 0; index < vertexCount; index++) {
          mesh.getVertexPosition(index, vertex).applyMatrix4(matrix);
          points.push(vertex.x, vertex.y, vertex.z);
        }
      }
      return points;
    },
    cull(eye, target, near, far) {
      const camera = new THREE.PerspectiveCamera(20, 1, near, far);
      camera.position.set(...eye);
      camera.lookAt(...target);
      camera.updateMatrixWorld();
      const matrix = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
      const frustum = new THREE.Frustum().setFromProjectionMatrix(matrix);
      return {
        inView: frustum.containsPoint(new THREE.Vector3(...target)),
        culled: object.frustumCulled && !object.intersectsFrustum(frustum),
      };
    },
  };
}
