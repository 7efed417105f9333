"""The flags that `audit` and `view` share. It imports nothing heavy."""

import argparse
import math

from app.errors import UsageError

# Repeated here so that `--help` need not import numpy. A test keeps the two lists the same.
ENGINE_NAMES = ("threejs", "babylon", "unreal", "unity", "godot", "bevy")
DEFAULT_THRESHOLD = 0.01


def add_threshold(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="SHARE",
        help="pass over geometry that is outside by less than this share of the model's rest "
        f"diagonal (default: {DEFAULT_THRESHOLD})",
    )


def check_threshold(threshold: float | None) -> None:
    if threshold is not None and not (math.isfinite(threshold) and threshold >= 0):
        raise UsageError(f"--threshold must be a number from 0 up, not {threshold}")


def add_also_in_place(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--also-in-place",
        action="store_true",
        help="add a copy of each clip that travels, with its root motion removed",
    )
