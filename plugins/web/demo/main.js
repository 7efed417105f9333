// The page's controls. stage.js draws.

import { install } from 'cullproof/three';
import * as THREE from 'three';
import { loadFox, modelReader } from './models.js';
import { Stage } from './stage.js';

/** @type {(selector: string) => any} */
const find = (selector) => document.querySelector(selector);
const [clipList, fileInput, verdict, notice] = ['#clip', '#file', '#verdict', '#error'].map(find);

const stage = new Stage(find('canvas'), find('#player'), find('#overview'));
const readModel = modelReader(stage.renderer);

// This is all that the switch does.
let uninstall = () => {};
function chooseCulling() {
  if (find('[name=culling]:checked').value === 'plug-in') uninstall = install(THREE);
  else uninstall();
}

/** @param {string} name @param {Promise<ArrayBuffer>} bytes */
async function open(name, bytes) {
  try {
    const { scene, animations } = await readModel(await bytes);
    const first = Math.max(
      0,
      animations.findIndex((clip) => clip.name === 'dash'),
    );
    stage.show(scene, animations, first);
    clipList.replaceChildren(...animations.map((clip) => new Option(clip.name)));
    if (animations.length === 0) clipList.append(new Option('none'));
    clipList.disabled = animations.length === 0;
    clipList.selectedIndex = first;
    notice.hidden = true;
  } catch (error) {
    notice.textContent = `Cannot show ${name}: ${error instanceof Error ? error.message : error}`;
    notice.hidden = false;
  }
}

/** @param {FileList | undefined} files */
function openFirst(files) {
  if (files?.length) open(files[0].name, files[0].arrayBuffer());
}

find('#culling').addEventListener('change', chooseCulling);
clipList.addEventListener('change', () => stage.play(clipList.selectedIndex));
fileInput.addEventListener('change', () => {
  openFirst(fileInput.files);
  fileInput.value = '';
});
for (const type of /** @type {const} */ (['dragover', 'dragleave', 'drop'])) {
  window.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle('dropping', type === 'dragover');
    if (type === 'drop') openFirst(event.dataTransfer?.files);
  });
}

chooseCulling();
await open('the fox', loadFox());

let lastTime = performance.now();
stage.renderer.setAnimationLoop(() => {
  const now = performance.now();
  const { total, drawn, vanished } = stage.draw(Math.min(now - lastTime, 100) / 1000);
  lastTime = now;
  const meshes = `of ${total} ${total === 1 ? 'mesh' : 'meshes'}`;
  verdict.textContent = vanished
    ? `${vanished} ${meshes} in view, but culled`
    : `${drawn} ${meshes} drawn`;
  verdict.classList.toggle('vanished', vanished > 0);
});
