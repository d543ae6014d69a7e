"""A few of many rows."""

from __future__ import annotations

import numpy as np


def at_most(most: int, rows: int) -> np.ndarray | slice:
    """The same positions at every call, in order. They are random, since every second row may be alike."""
    if rows <= most:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False, shuffle=False))
