"""The audit of one loaded model."""

from collections.abc import Iterator, Sequence

import numpy as np

from meshcore.arrays import finite_number
from meshcore.audit.asset import Asset, union
from meshcore.audit.coverage import untested_meshes
from meshcore.audit.engines import ENGINES
from meshcore.audit.findings import EngineAudit
from meshcore.audit.proofs import Proofs
from meshcore.audit.results import FileReport, Finding, FixCheck, RecordedFix, Refusal, UntestedMesh
from meshcore.geometry.rounding import GPU_ROUNDING
from meshcore.kernels import using
from meshcore.model.model import Model

# Quaternions stored in 16 bits are within this of unit length, and fixes have room for them.
_UNIT_TOLERANCE = 5e-4


def check_options(engines: Sequence[str], threshold: float) -> None:
    if isinstance(engines, str) or not engines or not set(engines) <= set(ENGINES):
        raise ValueError(f"engines must be a list of some of {list(ENGINES)}, not {engines!r}")
    if finite_number(threshold, "threshold") < 0:
        raise ValueError(f"threshold must be 0 or more, not {threshold}")


@using("numpy")  # an audit never waits for a compiler, and is the same with Numba or without
def audit_model(
    model: Model,
    file: str,
    engines: Sequence[str],
    threshold: float,
    *,
    recorded: Sequence[RecordedFix] = (),
) -> FileReport:
    """Audit a loaded model, and check it against the `recorded` fixes of these engines."""
    rest = model.rest_bounds
    # A model that is scaled to nothing at rest has only its clips to give it a size.
    diagonal = rest.diagonal or union([*map(model.clip_bounds, range(len(model.clips)))]).diagonal
    findings: list[Finding] = []
    checks: list[FixCheck] = []
    untested: list[UntestedMesh] = []
    chosen = [ENGINES[name] for name in dict.fromkeys(engines)]
    if diagonal:
        noise = GPU_ROUNDING * (diagonal + float(np.abs(rest.center).max()))
        limit, shared = max(threshold * diagonal, noise), Proofs(model)
        for engine in chosen:
            imported = engine.imported(model)
            asset = Asset(shared if imported is model else Proofs(imported), engine.readings)
            # Frames that collapse make infinities and NaN, which are dealt with where they land.
            with np.errstate(all="ignore"):
                audit = EngineAudit(engine, asset, limit, diagonal)
                findings += audit.findings()
                checks += audit.checks([fix for fix in recorded if fix.engine == engine.name])
                untested += audit.untested()
    faults = {fault.message for fault in model.faults}
    warnings = [warning for warning in model.warnings if warning not in faults]
    warnings += [warning for engine in chosen for warning in engine.warnings(model)]
    untested += [mesh for engine in chosen for mesh in engine.untested(model)]
    return FileReport(
        file,
        findings=tuple(sorted(findings, key=lambda finding: -finding.share)),
        faults=model.faults,
        warnings=(*warnings, *_rotation_warnings(model)),
        rest_diagonal=diagonal,
        part_count=len(model.parts),
        clip_names=tuple(clip.name for clip in model.clips),
        not_tested=(*untested_meshes(model), *untested),
        refusals=tuple(Refusal(e.name, why) for e in chosen if (why := e.refusal(model))),
        checks=tuple(checks),
    )


def _rotation_warnings(model: Model) -> Iterator[str]:
    keys = [np.reshape([node.rotation for node in model.nodes], (-1, 4))]
    for track in (track for clip in model.clips for track in clip.tracks):
        if track.channel == "rotation" and track.interpolation != "CUBICSPLINE":
            keys.append(track.values)
    error = max(np.abs(np.linalg.norm(each, axis=1) - 1).max(initial=0.0) for each in keys)
    if error > _UNIT_TOLERANCE:
        yield (
            f"Some rotations are not unit quaternions (off by up to {error:.2g}). The audit "
            "normalises them, but three.js and Babylon.js do not, and may distort the mesh."
        )
