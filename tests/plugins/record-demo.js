// Saves the frames of the page's recording. record_demo.py runs it: node record-demo.js PACKAGE FRAMES MS
import { join } from 'node:path';
import { servePackage } from './support/demo-page.js';

const [packageFolder, framesFolder, frameMilliseconds] = process.argv.slice(2);
const LOOP_MILLISECONDS = 2800;

const browser = await servePackage(packageFolder);
const { page } = await browser.open('/demo/', { viewport: { width: 880, height: 400 } });
// The page's time moves only when it is told to, however slowly frames are drawn.
await page.addInitScript(() => {
  let [now, waiting] = [0, []];
  performance.now = () => now;
  window.requestAnimationFrame = (callback) => waiting.push(callback);
  window.isWaiting = () => waiting.length > 0;
  window.advance = (milliseconds) => {
    now += milliseconds;
    const due = waiting;
    waiting = [];
    for (const callback of due) callback(now);
  };
});
await page.reload();
await page.waitForFunction(() => window.isWaiting(), null, { polling: 100 });

let frame = 0;
for (const culling of ['stock', 'plug-in']) {
  await page.evaluate((value) => document.querySelector(`[value=${value}]`).click(), culling);
  for (let time = 0; time < LOOP_MILLISECONDS; time += Number(frameMilliseconds)) {
    await page.evaluate((step) => window.advance(step), frame ? Number(frameMilliseconds) : 1);
    await page.screenshot({ path: join(framesFolder, `${String(frame++).padStart(3, '0')}.png`) });
  }
}
await browser.close();
