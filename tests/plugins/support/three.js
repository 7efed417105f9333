// The release of three.js that THREE_PACKAGE names, rigs to pose in it, and the slow way to bound them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { liveBounds } from '../../../plugins/web/three.js';
import { readBuffer } from './models.js';

const PACKAGE = process.env.THREE_PACKAGE ?? 'three';
export const THREE = await import(PACKAGE);
export const { clone } = await import(`${PACKAGE}/addons/utils/SkeletonUtils.js`);
const { GLTFLoader } = await import(`${PACKAGE}/addons/loaders/GLTFLoader.js`);

export async function load(path) {
  const ownBuffer = (bytes) => new Uint8Array(bytes).buffer;
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register((parser) => {
    const embedded = parser.loadBuffer.bind(parser);
    parser.loadBuffer = async (index) => {
      const { uri } = parser.json.buffers[index];
      return uri ? ownBuffer(readBuffer(path, uri)) : embedded(index);
    };
    return { name: 'no_images', loadMaterial: async () => new THREE.MeshBasicMaterial() };
  });
  return loader.parseAsync(ownBuffer(readFileSync(path)), '');
}

/** A column 2 m tall about the origin. Its foot follows the first bone, and its top the second. */
export function column() {
  const geometry = new THREE.BoxGeometry(0.5, 2, 0.5, 1, 4, 1);
  const { position } = geometry.attributes;
  const [joints, weights] = [[], []];
  for (let vertex = 0; vertex < position.count; vertex++) {
    const height = (position.getY(vertex) + 1) / 2;
    joints.push(0, 1, 0, 0);
    weights.push(1 - height, height, 0, 0);
  }
  geometry.setAttribute('skinIndex', new THREE.Uint16BufferAttribute(joints, 4));
  geometry.setAttribute('skinWeight', new THREE.Float32BufferAttribute(weights, 4));
  const mesh = new THREE.SkinnedMesh(geometry, plain());
  const [root, foot, top] = [new THREE.Group(), new THREE.Bone(), new THREE.Bone()];
  top.position.y = 1;
  root.add(mesh, foot.add(top)).updateMatrixWorld(true);
  mesh.bind(new THREE.Skeleton([foot, top]));
  return { root, mesh, foot, top, geometry };
}

export const plain = () => new THREE.MeshBasicMaterial({ side: THREE.DoubleSide });

/** Gives `geometry` a morph target for each function from a position to an offset. */
export function addMorphs(geometry, areRelative, ...offsets) {
  const { position } = geometry.attributes;
  geometry.morphTargetsRelative = areRelative;
  geometry.morphAttributes.position = offsets.map((offsetAt) => {
    const values = Array.from({ length: position.count }, (_, vertex) => {
      const at = new THREE.Vector3().fromBufferAttribute(position, vertex);
      return new THREE.Vector3(...offsetAt(at)).addScaledVector(at, areRelative ? 0 : 1).toArray();
    });
    return new THREE.Float32BufferAttribute(values.flat(), 3);
  });
  return geometry;
}

/** The box around every vertex of `mesh`, posed one at a time by the engine. */
export function exactBox(mesh) {
  const [box, point, matrix] = [new THREE.Box3(), new THREE.Vector3(), new THREE.Matrix4()];
  const poser = mesh.isSkinnedMesh ? mesh : new THREE.Mesh(mesh.geometry);
  if (!mesh.morphTexture) poser.morphTargetInfluences = mesh.morphTargetInfluences;
  for (let instance = 0; instance < (mesh.isInstancedMesh ? mesh.count : 1); instance++) {
    matrix.identity();
    if (mesh.isInstancedMesh) matrix.fromArray(mesh.instanceMatrix.array, 16 * instance);
    if (mesh.morphTexture) mesh.getMorphAt(instance, poser);
    matrix.premultiply(mesh.matrixWorld);
    for (let vertex = 0; vertex < mesh.geometry.attributes.position.count; vertex++) {
      box.expandByPoint(poser.getVertexPosition(vertex, point).applyMatrix4(matrix));
    }
  }
  return box;
}

export const diagonal = (box) => box.getSize(new THREE.Vector3()).length();

/** Asserts that the live box is finite and holds every vertex. Returns it, and the exact box. */
export function assertHeld(mesh) {
  const [live, exact] = [liveBounds(mesh, new THREE.Box3()), exactBox(mesh)];
  const isHeld = live.containsBox(exact) && Number.isFinite(diagonal(live));
  assert.ok(isHeld, `${mesh.name}: ${JSON.stringify({ live, exact })}`);
  return { live, exact };
}

/** Whether a camera that sees the 2 m cube about a point draws `mesh`. */
export function isDrawnAt(mesh, x, y = 0, z = 0) {
  const projection = new THREE.OrthographicCamera(x - 1, x + 1, y + 1, y - 1, -z - 1, -z + 1);
  const frustum = new THREE.Frustum().setFromProjectionMatrix(projection.projectionMatrix);
  return mesh.intersectsFrustum?.(frustum) ?? frustum.intersectsObject(mesh);
}

/** What a ray down the z axis, near a point, hits of `mesh`. */
export function hitsAt(mesh, x, y = 0) {
  const origin = new THREE.Vector3(x + 0.03, y + 0.07, 50);
  return new THREE.Raycaster(origin, new THREE.Vector3(0, 0, -1)).intersectObject(mesh, false);
}

/** Moves, turns, and scales unevenly, with mirroring. */
export function scramble(node, random, reach = 3) {
  node.position.set(random(-reach, reach), random(-reach, reach), random(-reach, reach));
  node.rotation.set(random(0, 7), random(0, 7), random(0, 7));
  const scale = () => random(0.6, 1.5) * (random() < 0.2 ? -1 : 1);
  node.scale.set(scale(), scale(), scale());
}
