"""How a model's raw score maps to the mean of a yes/no, a count or amount, or any number."""

from __future__ import annotations

from typing import Literal

import numpy as np
from scipy.special import expit, logit

Link = Literal["logit", "log", "identity"]


def link_for(y: np.ndarray) -> Link:
    if np.all((y == 0) | (y == 1)):
        return "logit"
    return "log" if y.min() >= 0 and y.std() > y.mean() else "identity"


def to_mean(link: Link, raw: np.ndarray) -> np.ndarray:
    if link == "identity":
        return raw
    return expit(raw) if link == "logit" else np.exp(np.minimum(raw, 30))


def to_raw(link: Link, mean: float) -> float:
    if link == "identity":
        return mean
    return float(logit(np.clip(mean, 1e-6, 1 - 1e-6)) if link == "logit" else np.log(mean + 1e-6))


def slope(link: Link, mean: np.ndarray) -> np.ndarray:
    """The change in the mean for a unit of raw score, which is also the variance function."""
    if link == "identity":
        return np.ones_like(mean)
    return mean * (1 - mean) if link == "logit" else mean


def loss(link: Link, y: np.ndarray, raw: np.ndarray) -> np.ndarray:
    """Negative log-likelihood, up to a constant."""
    if link == "identity":
        return (y - raw) ** 2 / 2
    if link == "log":
        return to_mean(link, raw) - y * raw
    return np.maximum(raw, 0) + np.log1p(np.exp(-np.abs(raw))) - y * raw
