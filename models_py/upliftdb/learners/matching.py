"""Greedy nearest-neighbour matching on the propensity, in n log n."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from upliftdb.learners.kernels import kernel


class Pairs(NamedTuple):
    """Positions in the input, and the difference in propensity."""

    treated: np.ndarray
    control: np.ndarray
    distance: np.ndarray


def match(
    log_odds: np.ndarray,
    is_treated: np.ndarray,
    ratio: int = 1,
    replace: bool = False,
    caliper: float | None = 0.2,
) -> Pairs:
    """Treated rows, in descending propensity, each take the nearest control within the caliper.

    Distance is in probability and the caliper in SDs of the log-odds. Everyone's first match comes
    before anyone's second. Of a lower and a higher control at the same distance, the lower wins.
    """
    treated, controls = np.flatnonzero(is_treated), np.flatnonzero(~is_treated)
    treated = treated[np.argsort(-log_odds[treated], kind="stable")]
    controls = controls[np.argsort(log_odds[controls], kind="stable")]
    width = np.inf if caliper is None else caliper * log_odds.std(ddof=1)
    propensity = expit(log_odds)
    # Sentinels at both ends spare the search its bounds checks.
    pool = np.array([np.r_[-np.inf, each[controls], np.inf] for each in (log_odds, propensity)])
    own = np.array([log_odds[treated], propensity[treated]])
    places = np.searchsorted(pool[0], own[0])
    if replace:
        # Rows with equal propensities take turns among equal controls.
        ties = np.searchsorted(pool[0], own[0], side="right") - places
        places += np.arange(len(places)) * ratio % np.maximum(ties, 1)
    found = _greedy(own, pool, places, ratio, replace, width)
    rows, turns = np.nonzero(found)
    first, second = treated[rows], controls[found[rows, turns] - 1]
    return Pairs(first, second, np.abs(propensity[first] - propensity[second]))


@kernel()
def _unused(skip: np.ndarray, at: int) -> int:
    """The nearest unused control from `at` on, in the direction that `skip` points."""
    while skip[at] != at:
        skip[at] = skip[skip[at]]
        at = skip[at]
    return at


@kernel()
def _greedy(
    own: np.ndarray, pool: np.ndarray, places: np.ndarray, ratio: int, replace: bool, width: float
) -> np.ndarray:
    """By treated row and turn, a position in `pool`, or 0 for none."""
    found = np.zeros((len(places), ratio), np.int64)
    down, up = np.arange(pool.shape[1]), np.arange(pool.shape[1])
    lower, higher = places - 1, places.copy()
    for turn in range(ratio):
        for row in range(len(places)):
            below, above = _unused(down, lower[row]), _unused(up, higher[row])
            gap_below, gap_above = own[1, row] - pool[1, below], pool[1, above] - own[1, row]
            if own[0, row] - pool[0, below] > width:
                gap_below = np.inf
            if pool[0, above] - own[0, row] > width:
                gap_above = np.inf
            if min(gap_below, gap_above) == np.inf:
                continue
            if gap_below < gap_above or (gap_below == gap_above and gap_above > 0):
                chosen, lower[row] = below, below - 1
            else:
                chosen, higher[row] = above, above + 1
            found[row, turn] = chosen
            if not replace:
                down[chosen], up[chosen] = chosen - 1, chosen + 1
    return found
