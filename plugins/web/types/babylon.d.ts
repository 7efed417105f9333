// These types describe Babylon.js by shape, so they fit both `@babylonjs/core` and `babylonjs`.

/** A Babylon.js `Scene`. */
export interface Scene {
  meshes: readonly object[];
  onBeforeActiveMeshesEvaluationObservable: object;
}

/**
 * Makes culling, shadow generators and picking follow the pose of every skinned or morphed mesh in
 * `scene`, present and future. After a render, `mesh.getBoundingInfo()` holds the live box.
 *
 * Returns the function that restores the scene. A second call changes nothing, and returns the
 * same function.
 */
export function install(scene: Scene): () => void;
