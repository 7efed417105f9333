"""Rewrites the reference pages, and lists what they lack."""

import sys

from docs.make_reference.api import ROOT, Api
from docs.make_reference.pages import pages

api = Api()
for name, text in pages(api).items():
    (ROOT / "docs" / name).write_text(text, "utf-8", newline="\n")
problems = [f"{name} has no docstring or `#:` comment" for name in api.undocumented()]
problems += [f"{name} is not exported, but {user} uses it" for name, user in api.unexported.items()]
sys.exit("\n".join(problems) or None)
