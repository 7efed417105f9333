// A model, a camera that follows it, and a second view that shows what that camera culls.

import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { Outlines } from './outlines.js';

const SKY = 0x1b2230;
const PAUSE_SECONDS = 0.8;
const GHOST = new THREE.MeshBasicMaterial({ color: 0xff6b6b, transparent: true, opacity: 0.35 });

export class Stage {
  /** @param {HTMLCanvasElement} canvas @param {HTMLElement} playerPane @param {HTMLElement} overviewPane */
  constructor(canvas, playerPane, overviewPane) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.renderer.setScissorTest(true);
    this.playerPane = playerPane;
    this.overviewPane = overviewPane;
    this.player = new THREE.PerspectiveCamera(35);
    this.overview = new THREE.PerspectiveCamera(30);
    this.controls = new OrbitControls(this.player, playerPane);
    this.controls.enablePan = false;
    this.frustum = new THREE.Frustum();

    const edges = [0, 1, 0, 2, 0, 3, 0, 4, 1, 2, 2, 3, 3, 4, 4, 1];
    const corners = new THREE.Float32BufferAttribute(
      [0, 0, 0, 1, 1, -1, -1, 1, -1, -1, -1, -1, 1, -1, -1],
      3,
    );
    const pyramid = new THREE.BufferGeometry().setAttribute('position', corners).setIndex(edges);
    this.viewLines = new THREE.LineSegments(
      pyramid,
      new THREE.LineBasicMaterial({ color: 0xffd166 }),
    );
    this.floor = checkeredFloor();
    const sun = new THREE.DirectionalLight(0xffffff, 2);
    sun.position.set(3, 4, 2);
    this.scene = new THREE.Scene().add(
      sun,
      new THREE.HemisphereLight(0xffffff, 0x556070, 1.8),
      this.floor,
      this.viewLines,
    );
    this.scene.background = new THREE.Color(SKY);

    /** @type {THREE.Object3D} */
    this.model = new THREE.Group();
    this.mixer = new THREE.AnimationMixer(this.model);
    /** @type {THREE.AnimationClip[]} */
    this.clips = [];
    /** @type {THREE.AnimationAction | null} */
    this.action = null;
    /** @type {Outlines[]} */
    this.outlines = [];
    this.time = 0;
  }

  /** @param {THREE.Object3D} model @param {THREE.AnimationClip[]} clips @param {number} first */
  show(model, clips, first) {
    for (const { mesh } of this.outlines) mesh.geometry.dispose();
    this.scene.remove(this.model, ...this.outlines);
    const meshes = /** @type {THREE.Mesh[]} */ (model.getObjectsByProperty('isMesh', true));
    this.outlines = meshes.map((mesh) => new Outlines(mesh));
    this.model = model;
    this.clips = clips;
    this.mixer = new THREE.AnimationMixer(model);
    this.scene.add(model, ...this.outlines);
    this.play(first);
  }

  /** Starts a clip as a game would, before the first frame, and aims both cameras. @param {number} index */
  play(index) {
    this.mixer.stopAllAction();
    const clip = this.clips[index];
    this.action = clip ? this.mixer.clipAction(clip).play() : null;
    const travelled = new THREE.Box3();
    for (let step = 16; step > 0; step--)
      travelled.union(this.#pose(((clip?.duration ?? 0) * step) / 16));
    this.time = 0;
    const start = this.#pose(0);
    for (const outlines of this.outlines) outlines.measureStockSphere();

    const size = start.getSize(new THREE.Vector3()).length() || 1;
    const centre = start.getCenter(this.controls.target);
    this.player.position.set(-1.75, 0.35, 0.2).multiplyScalar(size).add(centre);
    this.floor.position.set(centre.x, start.isEmpty() ? 0 : start.min.y, centre.z);
    this.floor.scale.setScalar(size);

    const whole = travelled.union(start).getBoundingSphere(new THREE.Sphere());
    const distance = Math.max(3.1 * (whole.radius + 0.4 * size), 5.5 * size);
    this.overview.position.set(-0.62, 0.7, 0.35).multiplyScalar(distance).add(whole.center);
    this.overview.lookAt(whole.center.x - 0.3 * size, whole.center.y - 0.2 * size, whole.center.z);
    for (const camera of [this.player, this.overview]) {
      Object.assign(camera, { near: size / 50, far: distance + 12 * size });
    }
    this.scene.fog = new THREE.Fog(SKY, distance, distance + 6 * size);
  }

  /** Draws both views, and counts the player's meshes. @param {number} seconds Since the last frame. */
  draw(seconds) {
    const { player, controls, frustum, viewLines } = this;
    const duration = this.action?.getClip().duration ?? 0;
    this.time = (this.time + seconds) % (duration + PAUSE_SECONDS);
    const centre = this.#pose(Math.min(this.time, duration)).getCenter(new THREE.Vector3());
    const step = centre.sub(controls.target);
    controls.target.add(step);
    player.position.add(step);
    controls.update();

    // The engine calls this only for what it draws, so the caption reports its own verdict.
    const drawn = new Set();
    for (const { mesh } of this.outlines) mesh.onBeforeRender = () => drawn.add(mesh);
    viewLines.visible = false;
    this.#render(player, this.playerPane);
    frustum.setFromProjectionMatrix(
      player.projectionMatrix.clone().multiply(player.matrixWorldInverse),
    );
    const culled = this.outlines.filter(({ mesh }) => !drawn.has(mesh));
    const vanished = culled.filter((outlines) => outlines.isInView(frustum));

    const depth = 1.25 * controls.getDistance();
    const height = depth * Math.tan(THREE.MathUtils.degToRad(player.fov / 2));
    viewLines.visible = true;
    viewLines.position.copy(player.position);
    viewLines.quaternion.copy(player.quaternion);
    viewLines.scale.set(height * player.aspect, height, depth);
    const materials = culled.map(({ mesh }) => mesh.material);
    for (const { mesh } of this.outlines) mesh.frustumCulled = false;
    for (const { mesh } of culled) mesh.material = GHOST;
    this.#render(this.overview, this.overviewPane);
    for (const { mesh } of this.outlines) mesh.frustumCulled = true;
    culled.forEach(({ mesh }, i) => Object.assign(mesh, { material: materials[i] }));

    const total = this.outlines.length;
    return { total, drawn: total - culled.length, vanished: vanished.length };
  }

  /** Poses the model, and returns the box around it. @param {number} time */
  #pose(time) {
    if (this.action) this.action.time = time;
    this.mixer.update(0);
    this.model.updateMatrixWorld(true);
    const whole = new THREE.Box3();
    for (const outlines of this.outlines) {
      outlines.update();
      if (outlines.boxLines.visible) whole.union(outlines.box);
    }
    return whole;
  }

  /** @param {THREE.PerspectiveCamera} camera @param {HTMLElement} pane */
  #render(camera, pane) {
    const { renderer } = this;
    const whole = renderer.domElement.getBoundingClientRect();
    const size = renderer.getSize(new THREE.Vector2());
    if (
      size.x !== whole.width ||
      size.y !== whole.height ||
      renderer.getPixelRatio() !== devicePixelRatio
    ) {
      renderer.setDrawingBufferSize(whole.width, whole.height, devicePixelRatio);
    }
    const { left, bottom, width, height } = pane.getBoundingClientRect();
    const area = new THREE.Vector4(left - whole.left, whole.bottom - bottom, width, height);
    renderer.setViewport(area);
    renderer.setScissor(area);
    camera.aspect = width / height;
    camera.updateProjectionMatrix();
    for (const { ring } of this.outlines) ring.lookAt(camera.position);
    renderer.render(this.scene, camera);
  }
}

function checkeredFloor() {
  const [light, dark] = [
    [47, 58, 79, 255],
    [30, 38, 54, 255],
  ];
  const map = new THREE.DataTexture(Uint8Array.of(...light, ...dark, ...dark, ...light), 2, 2);
  map.colorSpace = THREE.SRGBColorSpace;
  map.wrapS = map.wrapT = THREE.RepeatWrapping;
  map.repeat.set(40, 40);
  map.needsUpdate = true;
  // It is drawn first and hides nothing, since a model may reach below it.
  const material = new THREE.MeshBasicMaterial({ map, depthWrite: false });
  const floor = new THREE.Mesh(
    new THREE.PlaneGeometry(40, 40, 20, 20).rotateX(-Math.PI / 2),
    material,
  );
  floor.renderOrder = -1;
  return floor;
}
