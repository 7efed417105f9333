"""Tests that need something from the machine skip without it, but never in CI."""

import os
from pathlib import Path

import pytest

from meshcore.formats import MODEL_SUFFIXES


def unavailable(reason):
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide this: {reason}")
    pytest.skip(reason)


def each_corpus_model(suffixes=MODEL_SUFFIXES):
    """Parametrise a test's `path` over the corpus, or skip it with a reason."""
    folder = os.environ.get("CULLPROOF_CORPUS")
    if not folder:
        skip = pytest.mark.skip(reason="set CULLPROOF_CORPUS to the folder of public test models")
        return pytest.mark.parametrize("path", [pytest.param(None, marks=skip)])
    models = Path(folder).resolve() / "models"
    paths = sorted(path for path in models.rglob("*") if path.suffix.lower() in suffixes)
    return pytest.mark.parametrize("path", paths, ids=[corpus_name(path) for path in paths])


def corpus_name(path):
    """The name of a model's file in `truth/`: its folder's name, or else its stem."""
    return path.stem if path.parent.name == "models" else path.parent.name
