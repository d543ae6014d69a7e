"""Every use of LightGBM's private names. pyproject.toml bounds the versions that they hold for."""

from __future__ import annotations

import lightgbm
import numpy as np
from lightgbm.basic import _ConfigAliases


def setting_names() -> dict[str, list[str]]:
    """Each of LightGBM's settings, with all the names that it goes by."""
    return _ConfigAliases._get_all_param_aliases()


def subset(data: lightgbm.Dataset, is_wanted: np.ndarray) -> lightgbm.Dataset:
    part = data.construct().subset(np.flatnonzero(is_wanted).tolist()).construct()
    # A Python list of every row outweighs the bins themselves.
    part.used_indices = None
    return part
