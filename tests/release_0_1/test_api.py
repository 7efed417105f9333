"""Every name, member and signature in `api.txt` still works as it did."""

import importlib
import inspect
from pathlib import Path

import pytest

from tests.release_0_1.specimens import specimens

LINES = Path(__file__).with_name("api.txt").read_text("utf-8").splitlines()
ENTRIES = [line for line in LINES if line and not line.startswith("#")]
EXPORTS = [entry for entry in ENTRIES if entry[0].islower()]
MEMBERS = [entry for entry in ENTRIES if entry[0].isupper()]
POSITIONAL = inspect.Parameter.POSITIONAL_OR_KEYWORD
VARIADIC = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD


def broken_calls(released, function):
    """How a call that suited the parameter list `released` could fail, or mean something else."""
    old = inspect.signature(eval(f"lambda {released}: None")).parameters
    new = inspect.signature(function).parameters
    by_position = [name for name, parameter in new.items() if parameter.kind is POSITIONAL]
    faults = [
        f"{name} is new and has no default"
        for name, parameter in new.items()
        if name not in old and parameter.default is parameter.empty
        if parameter.kind not in VARIADIC
    ]
    for position, (name, parameter) in enumerate(old.items()):
        if parameter.kind in VARIADIC:
            if all(other.kind is not parameter.kind for other in new.values()):
                faults.append(f"{parameter} is gone")
        elif name not in new or new[name].kind is parameter.POSITIONAL_ONLY:
            faults.append(f"{name} is gone")
        elif parameter.kind is POSITIONAL and by_position[position : position + 1] != [name]:
            faults.append(f"{name} has moved")
        elif parameter.default is not parameter.empty and new[name].default != parameter.default:
            faults.append(f"{name} has another default")
    return faults


def check_member(owner, entry):
    name, is_called, parameters = entry.removesuffix(" =").partition("(")
    value = getattr(owner, name)
    if is_called:
        assert not broken_calls(parameters[:-1], value), entry
    elif entry.endswith(" ="):
        setattr(owner, name, value)
    elif not name.startswith("__"):
        assert not inspect.ismethod(value), f"{name} has become a method"


@pytest.fixture(scope="module")
def objects(gl):
    return specimens(gl)


@pytest.mark.parametrize("entry", EXPORTS, ids=lambda entry: entry.partition("(")[0])
def test_a_released_name_is_exported_and_takes_the_same_calls(entry):
    package, _, name = entry.partition("(")[0].rpartition(".")
    module = importlib.import_module(package)
    assert name in module.__all__
    check_member(module, entry.removeprefix(f"{package}."))


@pytest.mark.parametrize("kind", sorted({entry.partition(".")[0] for entry in MEMBERS}))
def test_a_released_type_keeps_its_members(kind, objects):
    for entry in MEMBERS:
        if entry.startswith(f"{kind}."):
            check_member(objects[kind], entry.removeprefix(f"{kind}."))


def test_released_errors_are_caught_by_the_same_clauses():
    from meshcore import ModelError, UpdateError
    from renderer import OpenGLUnavailableError, ShaderError

    assert all(issubclass(error, ValueError) for error in (ModelError, UpdateError, ShaderError))
    assert issubclass(OpenGLUnavailableError, RuntimeError)


@pytest.mark.parametrize(
    ("function", "fault"),
    [
        (lambda a, b=1, *, c=2: 0, None),
        (lambda a=0, b=1, d=3, c=2, *, e=4: 0, None),
        (lambda a, *, c=2: 0, "b is gone"),
        (lambda a, /, b=1, *, c=2: 0, "a is gone"),
        (lambda a, d=3, b=1, *, c=2: 0, "b has moved"),
        (lambda a, *, b=1, c=2: 0, "b has moved"),
        (lambda a, b=5, *, c=2: 0, "b has another default"),
        (lambda a, b, *, c=2: 0, "b has another default"),
        (lambda a, b=1, *, c=2, d: 0, "d is new and has no default"),
    ],
)
def test_the_signature_check_allows_additions_and_nothing_else(function, fault):
    faults = broken_calls("a, b=1, *, c=2", function)
    assert fault in faults if fault else not faults
