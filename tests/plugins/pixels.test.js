// The first frame after a jump, in Chromium. The plug-ins are loaded from an import map, unbuilt.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { build } from 'esbuild';
import { ROOT, startBrowser } from './support/browser.js';

const MODULES = '/tests/plugins/node_modules';

function pageFor(three, file) {
  const imports = {
    three: `${MODULES}/${three}/build/${file}`,
    'three/addons/': `${MODULES}/${three}/examples/jsm/`,
    'cullproof/three': '/plugins/web/three.js',
    'cullproof/babylon': '/plugins/web/babylon.js',
  };
  return {
    text: `<link rel="icon" href="data:,"><script type="importmap">${JSON.stringify({ imports })}</script>`,
  };
}

/** Babylon.js is thousands of modules, so it is bundled. */
async function bundledBabylon() {
  const contents =
    "export * from '@babylonjs/core'; import '@babylonjs/loaders/glTF/2.0/index.js';";
  const stdin = { contents, resolveDir: join(ROOT, 'tests', 'plugins') };
  const { outputFiles } = await build({ stdin, bundle: true, format: 'esm', write: false });
  return outputFiles[0];
}

const browser = await startBrowser({
  '/newest.html': pageFor('three', 'three.module.js'),
  '/webgpu.html': pageFor('three', 'three.webgpu.js'),
  '/oldest.html': pageFor('three-oldest', 'three.module.js'),
  '/babylon-engine.js': await bundledBabylon(),
  '/': ROOT,
});
after(browser.close);

/** Runs in the page. Counts the pixels that differ from culling off. */
async function compare(name) {
  const off = await window.jumps.drawJump(name, 'off');
  const colours = ({ pixels }) => new Uint32Array(pixels.buffer);
  const results = { off: { triangles: off.triangles } };
  for (const culling of ['stock', 'plug-in']) {
    const frame = await window.jumps.drawJump(name, culling);
    const differing = colours(frame).filter((colour, i) => colour !== colours(off)[i]).length;
    results[culling] = { differing, triangles: frame.triangles };
  }
  return results;
}

for (const [title, path, engine, kind, api] of [
  ['three.js, WebGLRenderer', '/newest.html', 'three', 'WebGLRenderer', 'WebGL'],
  ['three.js 0.160, WebGLRenderer', '/oldest.html', 'three', 'WebGLRenderer', 'WebGL'],
  ['three.js, WebGPURenderer', '/webgpu.html', 'three', 'WebGPURenderer', 'WebGPU'],
  [
    'three.js, WebGPURenderer on WebGL',
    '/webgpu.html',
    'three',
    'WebGPURenderer on WebGL',
    'WebGL',
  ],
  ['Babylon.js', '/newest.html', 'babylon', null, 'WebGL'],
]) {
  test(title, async (t) => {
    const { page, errors } = await browser.open(path);
    t.after(() => page.close());
    const [usedApi, names] = await page.evaluate(
      async ([engine, kind]) => {
        window.jumps = await import(`/tests/plugins/pages/${engine}-jumps.js`);
        return [await window.jumps.start(kind), window.jumps.caseNames];
      },
      [engine, kind],
    );
    assert.equal(usedApi, api);

    for (const name of names) {
      await t.test(name, async (t) => {
        const { off, stock, 'plug-in': ours } = await page.evaluate(compare, name);
        t.diagnostic(
          `pixels that differ: ${stock.differing} stock, ${ours.differing} with the plug-in`,
        );
        assert.equal(ours.differing, 0);
        if (name.endsWith('out of view')) assert.ok(ours.triangles < 10 && off.triangles > 1000);
        else assert.ok(stock.differing > 0);
      });
    }
    assert.deepEqual(errors, []);
  });
}
