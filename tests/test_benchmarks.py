"""The benchmarks' own logic, on made-up clocks and figures. Nothing here is really timed."""

from xml.etree import ElementTree

import pytest

from benchmarks import forms, growth, record, report, timing
from benchmarks.lines import figure, ratio_text
from benchmarks.record import Result
from benchmarks.results import Row, require_same_work


@pytest.mark.parametrize(("power", "is_met"), [(1.0, True), (1.1, False), (1.53, False)])
def test_a_growth_row_fails_unless_time_is_in_proportion_to_data(monkeypatch, power, is_met):
    clock = [0.0]

    def make(size):
        def work(_):
            clock[0] += size**power
            return size

        return work

    monkeypatch.setattr(timing, "perf_counter", lambda: clock[0])
    for module in (forms, growth):
        monkeypatch.setattr(module, "available_forms", lambda: ("numpy",))
    (row,) = growth.growth_rows("Work", make)
    assert row.ratio == pytest.approx(10 ** (power - 1))
    assert row.is_met is is_met


def test_sides_that_did_different_work_are_not_compared():
    with pytest.raises(RuntimeError, match="pixels differ: 100 here, 90"):
        require_same_work("pixels", 100, 90, 0.01)


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (4.2e-8, "s", "42 ns"),
        (9.999e-4, "s", "1 ms"),
        (1234.0, "s", "1,230 s"),
        (4434.0, "B", "4.43 kB"),
        (0.5, "x", "0.5x"),
    ],
)
def test_a_figure_has_three_digits_and_a_fitting_unit(value, unit, text):
    assert figure(value, unit) == text


def test_a_miss_is_not_rounded_into_its_target():
    assert ratio_text(Row("Work", 2.002, "a peer", 1, "cost", 2)) == "2.002x"


def test_the_page_has_a_table_for_each_topic_with_both_forms_on_one_line(tmp_path):
    (tmp_path / "images").mkdir()
    page = tmp_path / "performance.md"
    page.write_text("Before\n<!-- results -->\nstale\n<!-- end of results -->\nAfter\n")
    rows = [
        Row("Move <all>", 4e-3, "a peer", 16e-3, "speed-up", 5),
        Row("Move <all>", 1e-3, "a peer", 16e-3, "speed-up", 10, form="numba"),
    ]
    memory = Result("Memory", "a machine", [], [Row("Held", 200, "a limit", 400, "cost", 1, "B")])
    report.write_docs([memory, Result("Culling", "a machine", ["Peer 1"], rows)], tmp_path)

    text = page.read_text("utf-8")
    assert "stale" not in text
    assert "2 of 3 targets are met. Measured on a machine. The peers were Peer 1." in text
    assert text.index("Before") < text.index("## Culling") < text.index("## Memory")
    assert (
        "| Move <all> | a peer: 16 ms | 4 ms, **4x as fast** (missed) | 1 ms, **16x as fast** "
        "| NumPy at least 5x; Numba at least 10x |"
    ) in text
    assert "| Held | a limit: 400 bytes | 200 bytes, **0.5x** | at most 1x |" in text
    words = [each.text for each in ElementTree.parse(tmp_path / "images/performance.svg").iter()]
    assert {"Move <all>", "4x, missed", "16x"} <= set(words)


def test_results_come_back_as_they_were_saved(monkeypatch, tmp_path):
    monkeypatch.setattr(record, "_FILE", tmp_path / "published.json")
    row = Row("Work", 1e-3, "a peer", 2e-3, "speed-up", form="numba")
    results = {"name": Result("Topic", "a machine", ["Peer 1"], [row])}
    assert record.load_results() == {}
    record.save_results(results)
    assert record.load_results() == results
