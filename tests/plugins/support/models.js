// The glTF files that tests load: the bundled fox, and the public corpus if there is one.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const FOX = fileURLToPath(new URL('../../../assets/character.glb', import.meta.url));

const MOVES = /"skins"|"targets"|EXT_mesh_gpu_instancing/;

/** The fox, and each file of the corpus that has a skin, morphs or instances. */
export function movingModels() {
  if (!process.env.CULLPROOF_CORPUS) return [FOX];
  const folder = join(process.env.CULLPROOF_CORPUS, 'models');
  const paths = readdirSync(folder, { recursive: true })
    .filter((name) => /\.(glb|gltf|vrm)$/.test(name))
    .map((name) => join(folder, name));
  return [FOX, ...paths.sort().filter((path) => MOVES.test(readFileSync(path, 'latin1')))];
}

/** The bytes of a buffer that the .gltf file at `path` names. */
export function readBuffer(path, uri) {
  if (uri.startsWith('data:')) return Buffer.from(uri.slice(uri.indexOf(',') + 1), 'base64');
  return readFileSync(join(dirname(path), decodeURIComponent(uri)));
}
