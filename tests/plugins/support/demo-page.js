import { join } from 'node:path';
import { ROOT, startBrowser } from './browser.js';

/** Serves the package in `folder`, with this folder's three.js where its page expects one. */
export function servePackage(folder) {
  return startBrowser({
    '/demo/node_modules/': join(ROOT, 'tests', 'plugins', 'node_modules'),
    '/without-three/': folder,
    '/': folder,
  });
}
