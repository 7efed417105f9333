// One scene under the plug-in: when its boxes are refreshed, and how it is put back.

import { Patches } from '../core/patches.js';
import { deformedSource } from './bounds.js';
import { Geometries } from './geometry.js';
import { LiveInfo } from './live-info.js';
import { posedIntersects } from './picking.js';

/** @typedef {import('@babylonjs/core').AbstractMesh} AbstractMesh */
/** @typedef {import('@babylonjs/core').Mesh} Mesh */
/** @typedef {import('@babylonjs/core').Scene} Scene */

export class LiveScene {
  #scene;
  #patches = new Patches();
  #geometries = new Geometries();
  /** @type {Map<AbstractMesh, LiveInfo>} */
  #infos = new Map();
  /** @type {{ observable: import('@babylonjs/core').Observable<any>, observer: any }[]} */
  #observers = [];
  #intersects = posedIntersects((mesh, source) => this.#refresh(mesh, source, true).isBounded);

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;

    // The event for a new mesh comes too late for a pick, and its skeleton is set later still.
    for (const mesh of scene.meshes) this.#adopt(mesh);
    this.#patches.wrap(scene, 'addMesh', (stock) => (mesh, recursive) => {
      if (this.#patches.isActive) this.#adopt(mesh);
      return stock.call(scene, mesh, recursive);
    });
    this.#observe(scene.onMeshRemovedObservable, (mesh) => this.#release(mesh));

    this.#observe(scene.onBeforeActiveMeshesEvaluationObservable, () => this.#refreshAll(false));
    // These draw, or cull, without that event.
    this.#observe(scene.onBeforeCameraRenderObservable, () => {
      if (scene._activeMeshesFrozen) this.#refreshAll(false);
    });
    this.#observe(scene.onBeforeRenderObservable, () => {
      if (scene.frameGraph || scene.customRenderTargets.length > 0) this.#refreshAll(true);
    });
    this.#observe(scene.onBeforeAnimationsObservable, () => this.#moveObserversLast());
  }

  restore() {
    this.#patches.undo();
    for (const { observable, observer } of this.#observers) observable.remove(observer);
    const meshes = [...this.#scene.meshes, ...this.#infos.keys()];
    for (const mesh of meshes) this.#release(mesh);
    // A spawned copy's geometry belongs to its asset container, and is not listed in the scene.
    for (const geometry of [...this.#scene.geometries, ...meshes.map((mesh) => mesh.geometry)]) {
      if (geometry) this.#geometries.release(geometry);
    }
  }

  /**
   * @template Event
   * @param {import('@babylonjs/core').Observable<Event>} observable
   * @param {(event: Event) => void} callback
   */
  #observe(observable, callback) {
    this.#observers.push({ observable, observer: observable.add(callback) });
  }

  /** A game's own observers may pose meshes, so ours must run after them. */
  #moveObserversLast() {
    for (let i = 0; i < this.#observers.length; i++) {
      const { observable, observer } = this.#observers[i];
      // Reordering the list that is being run would skip an observer.
      if (observable === this.#scene.onBeforeAnimationsObservable) continue;
      const { observers } = observable;
      if (observers[observers.length - 1] !== observer) {
        observable.makeObserverBottomPriority(observer);
      }
    }
  }

  /** @param {AbstractMesh} mesh */
  #adopt(mesh) {
    if (!Object.hasOwn(mesh, 'intersects')) mesh.intersects = this.#intersects;
  }

  /** @param {AbstractMesh} mesh */
  #release(mesh) {
    if (mesh.intersects === this.#intersects) Reflect.deleteProperty(mesh, 'intersects');
    if (!mesh.isDisposed()) this.#infos.get(mesh)?.restore();
    this.#infos.delete(mesh);
  }

  /** @param {boolean} isOutsideRender */
  #refreshAll(isOutsideRender) {
    const { meshes } = this.#scene;
    for (let i = 0; i < meshes.length; i++) {
      const mesh = meshes[i];
      const source = deformedSource(mesh);
      if (source !== null) {
        // A blocked mesh is a level of detail, which its master's box covers.
        if (mesh.isEnabled() && !mesh.isBlocked) this.#refresh(mesh, source, isOutsideRender);
      } else if (this.#infos.has(mesh)) {
        this.#infos.get(mesh)?.restore();
        this.#infos.delete(mesh);
      }
    }
    refitCascades(this.#scene);
  }

  /** @param {AbstractMesh} mesh @param {Mesh} source @param {boolean} isOutsideRender */
  #refresh(mesh, source, isOutsideRender) {
    let info = this.#infos.get(mesh);
    if (info === undefined) {
      info = new LiveInfo(mesh);
      this.#infos.set(mesh, info);
    }
    info.refresh(source, this.#geometries, isOutsideRender);
    return info;
  }
}

/**
 * A cascaded shadow generator gathers its casters' boxes before they are refreshed.
 * @param {Scene} scene
 */
function refitCascades({ lights }) {
  for (let i = 0; i < lights.length; i++) lights[i].getShadowGenerators()?.forEach(refit);
}

/** @param {any} generator */
function refit(generator) {
  if (generator.freezeShadowCastersBoundingInfo === false) {
    generator._computeShadowCastersBoundingInfo();
  }
}
