"""`cullproof doctor`: what this machine has, and whether the promise holds on it."""

import argparse

from app.commands import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.epilog = "If a check fails, please report it together with this output."


def run(args: argparse.Namespace) -> int:
    from app.reports import doctor as reports
    from app.reports.machine import describe_machine, describe_opengl
    from app.sample import sample_model_path
    from meshcore import load_model
    from meshcore.kernels import use_numpy
    from renderer import OpenGLUnavailableError, Renderer, verify_culling

    findings = reports.Findings(describe_machine())
    use_numpy()  # the GPU is what is in question, and it should not wait for a compile
    try:
        gl = Renderer.headless(reports.PICTURE_SIZE)
    except OpenGLUnavailableError as error:
        findings.error = str(error)
    else:
        with gl:
            findings.opengl = describe_opengl(gl.ctx)
            try:
                findings.checks = verify_culling(
                    load_model(sample_model_path()), views=16, renderer=gl
                )
            except Exception as error:  # a driver that we have never met can fail in any way
                findings.error = f"drawing failed: {type(error).__name__}: {error}"
            if (flag := gl.ctx.error) != "GL_NO_ERROR":
                findings.error = findings.error or f"the driver reported {flag}"

    (reports.print_document if args.json else reports.print_summary)(findings)
    return options.check_status(
        is_incomplete=findings.error is not None,
        vanishes=not all(check.passed for check in findings.checks),
    )
