"""The scripts in examples/, and the code samples in the manual."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXPECTED = {
    "procedural_mesh": r" 1 m: Culled.*left plane.*\n 5 m: Culled.*\n20 m: Drawn",
    "animated_model": r"Culled: its fixed bounds.*sticks out.*\nDrawn: its live bounds",
    "own_shading": r"0% burnt: the fox covers (\d+) .*\n20% burnt: the fox covers (?!\1 )[1-9]",
    "own_renderer": r"1: drew 1 of 11, covering [1-9].*\n.*drew 3 of 11.*\n.*drew 5 of 11",
}
SAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_script(script, folder):
    result = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.stem)
def test_an_example_prints_what_it_promises(script, tmp_path):
    assert re.search(EXPECTED[script.stem], run_script(script, tmp_path))


@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if SAMPLE.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_a_pages_samples_run_in_order_and_print_what_they_show(page, tmp_path):
    """A comment that starts with `#>` shows a line of output."""
    code = "\n".join(SAMPLE.findall(page.read_text("utf-8")))
    (tmp_path / "page.py").write_text(code, "utf-8")
    printed = run_script("page.py", tmp_path).splitlines()
    if shown := re.findall(r"#> (.*)", code):
        assert printed == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
