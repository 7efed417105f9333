"""The released manual's samples and examples still run, and print what they printed.

In an `.out` file, `...` stands for any text, and `<at most N>` for a count that may fall.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLES = sorted(Path(__file__).with_name("samples").glob("*.py.txt"))
CEILING = re.compile(r"<at most (\d+)>")


def matches(expected, printed):
    pieces = CEILING.split(expected)
    texts = [re.escape(text).replace(re.escape("..."), ".*?") for text in pieces[::2]]
    found = re.fullmatch(r"(\d+)".join(texts), printed, re.DOTALL)
    return bool(found) and all(
        int(count) <= int(most) for count, most in zip(found.groups(), pieces[1::2], strict=True)
    )


@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name.removesuffix(".py.txt"))
def test_a_released_sample_prints_what_it_printed(sample, tmp_path):
    script = sample.with_suffix("")  # the name it runs under, so that it finds its shaders
    for shader in sample.parent.glob(f"{script.stem}.[vf]*"):
        shutil.copy(shader, tmp_path)
    shutil.copy(sample, tmp_path / script.name)
    result = subprocess.run(
        [sys.executable, script.name], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    expected = script.with_suffix(".out").read_text("utf-8")
    assert matches(expected, result.stdout), f"expected:\n{expected}\nprinted:\n{result.stdout}"


@pytest.mark.parametrize(
    ("printed", "is_match"),
    [("8 4 a b.", True), ("8 3 b.", False), ("8 3 x b.", True), ("8 5 a b.", False), ("", False)],
)
def test_only_the_marked_parts_of_an_output_may_differ(printed, is_match):
    assert matches("8 <at most 4> ... b.", printed) == is_match
