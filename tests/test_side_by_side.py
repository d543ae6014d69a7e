"""Fits that run at the same time give what they give one after another, and are counted."""

import pandas as pd
import pytest

from upliftdb import progress
from upliftdb.cli import terminal


def test_a_studys_models_do_not_depend_on_the_threads(plain, monkeypatch):
    found, news = [], []
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        plain.stale = {"int_uplift__fitted", "int_uplift__predictions"}
        with progress.told_to(news.append):
            found.append(
                plain.table("int_uplift__predictions").sort_values("row_id", ignore_index=True)
            )
    pd.testing.assert_frame_equal(*found, rtol=1e-9)
    assert sorted(news) == sorted([f"fitted {done} of 4" for done in range(1, 5)] * 2)


@pytest.mark.fast
def test_the_terminal_counts_models_only_after_a_silence(monkeypatch, capsys):
    clock = [0.0]
    monkeypatch.setattr(terminal.time, "monotonic", lambda: clock[0])
    printer = terminal.StepPrinter()
    for clock[0], done in ((2.0, 1), (9.0, 2), (10.0, 3)):
        printer(f"fitted {done} of 4")
    assert capsys.readouterr().out.split() == ["9.0s", "Trained", "2", "of", "4", "models"]
