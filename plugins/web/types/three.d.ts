// These types describe three.js by shape, so they fit any release and need no other package.

/** The classes that `install` uses. All of `three` or `three/webgpu` will do. */
export type Three = Record<
  'Box3' | 'Frustum' | 'InstancedMesh' | 'Material' | 'Mesh' | 'SkinnedMesh' | 'Sphere',
  abstract new (
    ...parameters: never[]
  ) => unknown
>;

/** A `THREE.Mesh` of any class, a `THREE.Line` or a `THREE.Points`. */
export interface Drawable {
  geometry: { attributes: object };
  matrixWorld: { elements: ArrayLike<number> };
}

/** A `THREE.Box3`. */
export interface Box3 {
  min: { x: number; y: number; z: number };
  max: { x: number; y: number; z: number };
}

/**
 * Makes culling and raycasts follow the pose of every skinned, morphed or instanced mesh, present
 * and future. Returns the function that restores the engine. A second call changes nothing, and
 * returns the same function.
 */
export function install(THREE: Three): () => void;

/**
 * Fills and returns `box` with a world-space box that holds every vertex of `mesh` in its present
 * pose. It is empty if nothing is drawn, and infinite if the mesh has no bound.
 *
 * It reads `matrixWorld` of the mesh and its bones, so between renders call
 * `scene.updateMatrixWorld()` first. It works without `install`.
 */
export function liveBounds<Box extends Box3>(mesh: Drawable, box: Box): Box;
