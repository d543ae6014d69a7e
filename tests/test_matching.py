import numpy as np
import pytest
from scipy.special import expit

from upliftdb.learners.matching import match


def naive_pairs(log_odds, is_treated, ratio, replace, caliper):
    width = np.inf if caliper is None else caliper * log_odds.std(ddof=1)
    pairs, p = set(), expit(log_odds)
    for _ in range(ratio):
        for row in sorted(np.flatnonzero(is_treated), key=lambda row: -log_odds[row]):
            free = ~is_treated & (abs(log_odds - log_odds[row]) <= width)
            free[[control for treated, control in pairs if treated == row or not replace]] = False
            if free.any():
                pairs.add((row, np.where(free, abs(p - p[row]), np.inf).argmin()))
    return pairs


@pytest.mark.parametrize("caliper", [None, 0.05])
@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("ratio", [1, 3])
def test_the_pairs_of_a_naive_greedy_search(ratio, replace, caliper):
    rng = np.random.default_rng(ratio)
    log_odds = rng.normal(-0.5, 1.5, 400)
    is_treated = rng.random(400) < expit(log_odds)
    found = match(log_odds, is_treated, ratio, replace, caliper)
    expected = naive_pairs(log_odds, is_treated, ratio, replace, caliper)
    assert sorted(zip(found.treated, found.control, strict=True)) == sorted(expected)


def test_two_treated_get_two_controls_each_within_the_caliper():
    log_odds = np.array([0.0, 0.1, 0.02, 0.04, 0.07, 0.12, 5])
    found = match(log_odds, np.arange(7) < 2, ratio=2)
    assert sorted(found.treated) == [0, 0, 1, 1] and sorted(found.control) == [2, 3, 4, 5]


def test_equal_controls_take_turns_when_they_can_be_reused():
    found = match(np.zeros(20), np.arange(20) < 10, replace=True, caliper=None)
    assert len(set(found.control)) == 10
