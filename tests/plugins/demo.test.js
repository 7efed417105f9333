// The page to try the plug-in, as `cullproof plugin web` wrote it to PACKAGE_FOLDER.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { servePackage } from './support/demo-page.js';
import { FOX } from './support/models.js';

const browser = await servePackage(process.env.PACKAGE_FOLDER);
after(browser.close);
const { page, errors } = await browser.open('/demo/', { viewport: { width: 640, height: 320 } });

/** Drops a file on the page. */
function drop(name, content) {
  return page.evaluate(
    ([name, base64]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(
        new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name),
      );
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    },
    [name, Buffer.from(content).toString('base64')],
  );
}

/** The captions of enough frames to play the dash through, since a frame is at most 0.1 s of it. */
function captionsOfOneLoop() {
  return page.evaluate(async () => {
    const captions = new Set();
    for (let played = 0, last = performance.now(); played < 3000; last = performance.now()) {
      await new Promise(requestAnimationFrame);
      played += Math.min(performance.now() - last, 100);
      captions.add(document.getElementById('verdict').textContent);
    }
    return [...captions];
  });
}

test('the fox vanishes with stock culling, and never with the plug-in', async () => {
  await page.getByText('3 of 3 meshes in view, but culled').waitFor();
  await page.getByText('install(THREE)').click();
  await page.getByText('3 of 3 meshes drawn').waitFor();
  assert.deepEqual(await captionsOfOneLoop(), ['3 of 3 meshes drawn']);
  await page.getByText('Stock three.js').click();
  assert.ok((await captionsOfOneLoop()).includes('3 of 3 meshes in view, but culled'));
});

test('a dropped model is shown, and its names stay text', async () => {
  await drop(
    'mine.glb',
    Buffer.from(readFileSync(FOX, 'latin1').replace('"dash"', '"<b>x"'), 'latin1'),
  );
  await page.waitForFunction(() => document.getElementById('clip').textContent.includes('<b>x'));
  assert.equal(await page.locator('b').count(), 0);
});

test('a file that cannot be shown says why, and the model stays', async () => {
  await drop('<i>notes.txt', 'hello');
  await page.getByText('Cannot show <i>notes.txt: it is not a glTF file').waitFor();
  const split = {
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [
      {
        bufferView: 0,
        componentType: 5126,
        count: 3,
        type: 'VEC3',
        min: [0, 0, 0],
        max: [1, 1, 1],
      },
    ],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri: 'split.bin', byteLength: 36 }],
  };
  await drop('split.gltf', JSON.stringify(split));
  await page.getByText('it needs another file, split.bin').waitFor();
  assert.match(await page.locator('#verdict').textContent(), /of 3 meshes/);
  assert.deepEqual(errors, []);
});

test('without three.js, the page says how to get it', async () => {
  const bare = await browser.open('/without-three/demo/');
  await bare.page.getByRole('alert').getByText('npm install --prefix demo').waitFor();
});
