"""Which meshes will vanish in which engine, and the bounds that stop it."""

from meshcore.audit.inspection import audit_file
from meshcore.audit.jobs.batch import audit_files
from meshcore.audit.results import FileReport, Finding

__all__ = ["FileReport", "Finding", "audit_file", "audit_files"]
