"""Which meshes will vanish in which engine, and the bounds that stop it."""

from meshcore.audit.jobs.batch import audit_files
from meshcore.audit.jobs.single import audit_file
from meshcore.audit.results import (
    Escape,
    FileReport,
    Finding,
    Fix,
    FixCheck,
    Outline,
    RecordedFix,
    Refusal,
    UntestedMesh,
)

__all__ = [
    "Escape",
    "FileReport",
    "Finding",
    "Fix",
    "FixCheck",
    "Outline",
    "RecordedFix",
    "Refusal",
    "UntestedMesh",
    "audit_file",
    "audit_files",
]
