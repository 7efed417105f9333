// Chromium, drawing in software, and a server on this machine for it to load pages from.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

const TYPES = {
  '.js': 'text/javascript',
  '.html': 'text/html',
  '.css': 'text/css',
  '.wasm': 'application/wasm',
};
const FLAGS = [
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--use-angle=swiftshader',
  '--enable-unsafe-swiftshader',
  '--enable-unsafe-webgpu',
  '--use-webgpu-adapter=swiftshader',
];

/**
 * `routes` maps the start of a path to a folder, or a whole path to `{ text }`. The first that fits
 * is used. Returns `open(path, options)`, which gives a page and its errors, and `close()`.
 */
export async function startBrowser(routes) {
  async function read(path) {
    const [prefix, source] = Object.entries(routes).find(([start]) => path.startsWith(start));
    return source.text ?? readFile(join(source, path.slice(prefix.length)));
  }
  const server = createServer((request, response) => {
    const path = new URL(request.url, 'http://localhost').pathname.replace(/\/$/, '/index.html');
    const headers = { 'content-type': TYPES[extname(path)] ?? 'application/octet-stream' };
    read(path).then(
      (body) => response.writeHead(200, headers).end(body),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: FLAGS });

  async function open(path, options) {
    const [page, errors] = [await browser.newPage(options), []];
    page.setDefaultTimeout(120_000);
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await page.goto(`http://127.0.0.1:${server.address().port}${path}`);
    return { page, errors };
  }
  async function close() {
    await browser.close();
    server.close();
  }
  return { open, close };
}
