- id: cullproof-audit
  name: cullproof audit
  description: Find the changed models that will vanish in your engine
  entry: cullproof audit --changed
  language: python
  additional_dependencies: [".[formats]"]
  files: (?i)\.(glb|gltf|vrm|fbx|obj|ply|stl|bin)$|(^|/)cullproof(\.toml|-fixes\.json)$
  # The audit uses every core by itself.
  require_serial: true
