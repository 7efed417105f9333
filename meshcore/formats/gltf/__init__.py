"""Reading glTF 2.0, GLB and VRM. Section numbers are those of the glTF 2.0 specification."""
