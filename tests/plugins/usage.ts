// Never run: the type check proves that the published types fit the engines' own.
import type { Scene } from '@babylonjs/core';
import { install as installInBabylon } from 'cullproof/babylon';
import { install, liveBounds } from 'cullproof/three';
import * as THREE from 'three';
import * as WEBGPU from 'three/webgpu';

declare const scene: Scene;
const { Box3, Frustum, InstancedMesh, Material, Mesh, SkinnedMesh, Sphere } = THREE;

export const uninstallers: (() => void)[] = [
  install(THREE),
  install(WEBGPU),
  install({ Box3, Frustum, InstancedMesh, Material, Mesh, SkinnedMesh, Sphere }),
  installInBabylon(scene),
];
export const box: THREE.Box3 = liveBounds(new SkinnedMesh(), new Box3());
liveBounds(new THREE.Points(), box);

// @ts-expect-error: a group has no geometry
liveBounds(new THREE.Group(), box);
// @ts-expect-error: the wrong engine
install(scene);
// @ts-expect-error: the wrong engine
installInBabylon(new THREE.Scene());
