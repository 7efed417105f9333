"""The JSON that the commands print, and their flags, in the form that the frozen lists use."""

import argparse
import contextlib
import importlib
import io
import json

from app.cli import main


def printed_json(command):
    output = io.StringIO()
    with contextlib.redirect_stdout(output):
        status = main(command.split())
    return status, json.loads(output.getvalue())


def key_paths(value, path=""):
    """Every key at every depth, with the JSON type beneath it: `.files[].error: null`."""
    kinds = {bool: "boolean", int: "number", float: "number", str: "string", type(None): "null"}
    if isinstance(value, dict):
        return {line for key, item in value.items() for line in key_paths(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {f"{path}: list"} | {line for item in value for line in key_paths(item, f"{path}[]")}
    return {f"{path}: {kinds[type(value)]}"}


def flags(command):
    """Each flag of a command, by how many values it takes. Positional arguments are numbered."""
    parser = argparse.ArgumentParser(add_help=False)
    importlib.import_module(f"app.commands.{command}").add_arguments(parser)
    positionals = [action for action in parser._actions if not action.option_strings]
    return {
        name: {"values": action.nargs, "choices": action.choices and list(action.choices)}
        for action in parser._actions
        for name in action.option_strings or [f"argument {positionals.index(action) + 1}"]
    }
