// Reading models from disk, so that no engine has to fetch anything.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const isGlb = (path) => readFileSync(path).toString('latin1', 0, 4) === 'glTF';

export function readBuffer(path, uri) {
  return uri.startsWith('data:')
    ? Buffer.from(uri.slice(uri.indexOf(',') + 1), 'base64')
    : readFileSync(join(dirname(path), decodeURIComponent(uri)));
}

export const ownBytes = (bytes) => new Uint8Array(bytes).buffer;
