// Reading the fox, and files that are dropped on the page. Nothing leaves the browser.

import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';

const DECODERS = 'node_modules/three/examples/jsm/libs';

/** `cullproof plugin web` puts the fox beside this page. In a clone, it is in assets/. */
export async function loadFox() {
  for (const path of ['fox.glb', '../../../assets/character.glb']) {
    const response = await fetch(path);
    if (response.ok) return response.arrayBuffer();
  }
  throw new Error('it is not beside this page. Drop a GLB here instead.');
}

/** @param {THREE.WebGLRenderer} renderer */
export function modelReader(renderer) {
  const manager = new THREE.LoadingManager().setURLModifier((url) => {
    if (/^(blob|data):/.test(url)) return url;
    throw new Error(`it needs another file, ${url}. Export it as one GLB.`);
  });
  const loader = new GLTFLoader(manager)
    .setMeshoptDecoder(MeshoptDecoder)
    .setDRACOLoader(new DRACOLoader().setDecoderPath(`${DECODERS}/draco/gltf/`))
    .setKTX2Loader(
      new KTX2Loader().setTranscoderPath(`${DECODERS}/basis/`).detectSupport(renderer),
    );

  /** @param {ArrayBuffer} bytes */
  return async function read(bytes) {
    const start = new TextDecoder().decode(bytes.slice(0, 64)).trimStart();
    if (!/^(glTF|\{)/.test(start)) throw new Error('it is not a glTF file.');
    const gltf = await loader.parseAsync(bytes, '');
    if (!gltf.scene?.getObjectByProperty('isMesh', true)) throw new Error('it has no meshes.');
    return gltf;
  };
}
