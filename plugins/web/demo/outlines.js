// The lines drawn around one mesh: the sphere that stock three.js culls it by, and its live box.

import { liveBounds } from 'cullproof/three';
import * as THREE from 'three';

const circle = new THREE.BufferGeometry().setFromPoints(new THREE.EllipseCurve().getPoints(64));

export class Outlines extends THREE.Group {
  /** @param {THREE.Mesh & { boundingSphere?: THREE.Sphere | null }} mesh */
  constructor(mesh) {
    super();
    this.mesh = mesh;
    this.box = new THREE.Box3();
    this.sphere = new THREE.Sphere();
    this.boxLines = new THREE.Box3Helper(this.box, 0x3ddc97);
    this.ring = new THREE.Line(circle, new THREE.LineBasicMaterial({ color: 0xff6b6b }));
    this.add(this.boxLines, this.ring);
  }

  /** The engine measures a sphere once, in the pose of the first frame that it draws. */
  measureStockSphere() {
    const mesh = /** @type {THREE.SkinnedMesh} */ (this.mesh);
    if (mesh.computeBoundingSphere) mesh.computeBoundingSphere();
    else if (!mesh.geometry.boundingSphere) mesh.geometry.computeBoundingSphere();
  }

  update() {
    const { mesh, sphere, ring } = this;
    liveBounds(mesh, this.box);
    this.boxLines.visible = Number.isFinite(this.box.max.x - this.box.min.x);
    sphere.copy(mesh.boundingSphere ?? mesh.geometry.boundingSphere ?? sphere);
    sphere.applyMatrix4(mesh.matrixWorld);
    ring.position.copy(sphere.center);
    ring.scale.setScalar(sphere.radius);
  }

  /**
   * Whether any vertex is in `frustum`, found the slow way.
   * @param {THREE.Frustum} frustum
   */
  isInView(frustum) {
    const { mesh } = this;
    if (!frustum.intersectsBox(this.box) || 'isInstancedMesh' in mesh) return false;
    const point = new THREE.Vector3();
    for (let vertex = 0; vertex < mesh.geometry.attributes.position.count; vertex++) {
      mesh.getVertexPosition(vertex, point).applyMatrix4(mesh.matrixWorld);
      if (frustum.containsPoint(point)) return true;
    }
    return false;
  }
}
