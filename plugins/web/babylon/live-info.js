// The BoundingInfo that a mesh has while the plug-in runs. Its own is kept, untouched, for afterwards.

import { newBox } from '../core/box.js';
import { warnOnce } from '../core/problems.js';
import { findLocalBox, IDENTITY, spreadOverThinInstances } from './bounds.js';
import { fillInfo } from './fill-info.js';

/** @typedef {import('@babylonjs/core').AbstractMesh} AbstractMesh */
/** @typedef {import('@babylonjs/core').BoundingInfo} BoundingInfo */
/** @typedef {import('@babylonjs/core').Matrix} Matrix */
/** @typedef {import('@babylonjs/core').Mesh} Mesh */
/** @typedef {import('@babylonjs/core').SubMesh} SubMesh */

const box = newBox();

/** For each BoundingInfo of ours, the one that it stands in for. @type {WeakMap<object, BoundingInfo>} */
const replaced = new WeakMap();
/** Which mesh or submesh each of ours belongs to. @type {WeakMap<object, object>} */
const owners = new WeakMap();

export class LiveInfo {
  /** @param {AbstractMesh} mesh */
  constructor(mesh) {
    this.mesh = mesh;
    /** Whether we have set `alwaysSelectAsActiveMesh`, because the mesh has no bound. */
    this.isForcedActive = false;
    /** Whether the last refresh found a box. */
    this.isBounded = true;
  }

  /**
   * @param {Mesh} source @param {import('./geometry.js').Geometries} geometries
   * @param {boolean} isOutsideRender
   */
  refresh(source, geometries, isOutsideRender) {
    const { mesh } = this;
    const world = mesh.computeWorldMatrix();
    if (mesh.getBoundingInfo().isLocked) return;

    let problem = findLocalBox(box, source, geometries, isOutsideRender);
    if (problem === null && mesh.hasThinInstances) {
      // Picking tests each thin instance against this box.
      const raw = mesh.rawBoundingInfo;
      if (raw) {
        mesh.rawBoundingInfo = standIn(mesh, raw);
        fillInfo(mesh.rawBoundingInfo, box, IDENTITY);
      }
      problem = spreadOverThinInstances(box, source);
    }
    this.isBounded = problem === null;
    if (problem !== null) {
      warnOnce(mesh, problem);
      this.isForcedActive ||= !mesh.alwaysSelectAsActiveMesh;
      mesh.alwaysSelectAsActiveMesh = true;
      return;
    }
    this.#stopForcing();

    write(mesh, world);
    const shared = mesh.getBoundingInfo();
    writeSubMeshes(mesh, shared, world);
    if (mesh !== source) return;
    const levels = source.getLODLevels();
    for (let i = 0; i < levels.length; i++) writeSubMeshes(levels[i].mesh, shared, world);
  }

  /** Gives the mesh back the bounds that it had. */
  restore() {
    const { mesh } = this;
    this.#stopForcing();
    const world = mesh.computeWorldMatrix();
    const levels = /** @type {Mesh} */ (mesh).getLODLevels?.() ?? [];
    const subMeshes = [mesh, ...levels.map((level) => level.mesh)].flatMap(
      (each) => each?.subMeshes ?? [],
    );
    for (const holder of [mesh, ...subMeshes]) {
      const stock = replaced.get(holder.getBoundingInfo());
      if (!stock) continue;
      holder.setBoundingInfo(stock);
      stock.update(world);
    }
    const raw = mesh.rawBoundingInfo;
    if (raw) mesh.rawBoundingInfo = replaced.get(raw) ?? raw;
  }

  #stopForcing() {
    if (this.isForcedActive) this.mesh.alwaysSelectAsActiveMesh = false;
    this.isForcedActive = false;
  }
}

/**
 * `info` if it is ours and `holder`'s, or else a new one. Theirs may be shared with other meshes.
 * @param {object} holder @param {BoundingInfo} info @param {Matrix} [world]
 */
function standIn(holder, info, world) {
  if (owners.get(info) === holder) return info;
  const Info = /** @type {typeof import('@babylonjs/core').BoundingInfo} */ (info.constructor);
  const ours = new Info(info.minimum, info.maximum, world);
  owners.set(ours, holder);
  replaced.set(ours, replaced.get(info) ?? info);
  return ours;
}

/** @param {AbstractMesh | SubMesh} holder @param {Matrix} world */
function write(holder, world) {
  const info = standIn(holder, holder.getBoundingInfo(), world);
  holder.setBoundingInfo(info);
  fillInfo(info, box, world.m);
}

/**
 * Each submesh gets the whole mesh's box.
 * @param {AbstractMesh | null} mesh @param {BoundingInfo} shared @param {Matrix} world
 */
function writeSubMeshes(mesh, shared, world) {
  const subMeshes = mesh?.subMeshes;
  for (let i = 0; subMeshes && i < subMeshes.length; i++) {
    const info = subMeshes[i].getBoundingInfo();
    if (info && info !== shared) write(subMeshes[i], world);
  }
}
