"""A few very large amounts would drown what the other rows show, so learners see them capped."""

from __future__ import annotations

import numpy as np

from upliftdb.learners.nuisance import QUICK
from upliftdb.learners.regressor import Fitter
from upliftdb.learners.sample import by_fold

_LEAST_BUYERS = 50
# Capping is worth its bias from this share of the outcome's variance.
_LEAST_SAVING = 0.1


def capped(fitter: Fitter, y: np.ndarray) -> np.ndarray:
    """Each amount, up to a few times what such a buyer usually spends, scaled back to the same total."""
    is_buyer = y > 0
    amounts = y[is_buyer]
    if len(amounts) < _LEAST_BUYERS or not _is_worthwhile(y, np.minimum(y, _limit(amounts))):
        return y
    buyers = fitter.sample.take(is_buyer)
    usual = np.exp(by_fold(buyers, fitter.on(buyers).fit(QUICK, np.log(amounts)).predict))
    lower = np.minimum(amounts, usual * _limit(amounts / usual))
    result = y.copy()
    result[is_buyer] = lower * (buyers.weight @ amounts) / (buyers.weight @ lower)
    return result


def _limit(amounts: np.ndarray) -> float:
    """About the 99th percentile of the log-normal distribution that the ordinary amounts follow."""
    median, high = np.quantile(amounts, [0.5, 0.9])
    return max(high * (high / median) ** 0.8, 3 * median)


def _is_worthwhile(y: np.ndarray, lower: np.ndarray) -> bool:
    return bool(lower.var() < (1 - _LEAST_SAVING) * y.var())
