"""Simulated campaigns whose true individual effects are known.

Each table has `unit_id`, features, `arm` ("control", "treated", ...), `y`, and one
`true_uplift_<arm>` column for each treated arm. Never give the `true_` columns to a learner.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit


def draw_study(
    rng: Generator,
    features: pd.DataFrame,
    means: dict[str, np.ndarray],
    shares: np.ndarray,
    draw: Callable[[np.ndarray], np.ndarray],
) -> pd.DataFrame:
    """Assign arms by `shares` (control first) and draw each row's outcome around its mean."""
    n = len(features)
    shares = np.broadcast_to(shares, (n, len(means)))
    arm = (rng.random((n, 1)) > shares.cumsum(axis=1)[:, :-1]).sum(axis=1)
    observed_mean = np.column_stack(list(means.values()))[np.arange(n), arm]
    table = features.assign(arm=np.array(list(means))[arm], y=draw(observed_mean))
    table.insert(0, "unit_id", np.arange(n))
    for name in list(means)[1:]:
        table[f"true_uplift_{name}"] = means[name] - means["control"]
    return table


def numbered(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"x{i}" for i in range(values.shape[1])])


def bernoulli(rng: Generator) -> Callable[[np.ndarray], np.ndarray]:
    return lambda p: (rng.random(len(p)) < p).astype(np.int8)


def gaussian(rng: Generator) -> Callable[[np.ndarray], np.ndarray]:
    return lambda mean: mean + rng.standard_normal(len(mean))


def customers(rng: Generator, n: int) -> tuple[pd.DataFrame, np.ndarray]:
    """CRM-like features with categories and gaps, and the log-odds of responding untreated."""
    city = np.minimum(rng.zipf(1.4, n), 60)
    tenure = rng.exponential(24, n).round()
    features = pd.DataFrame(
        {
            "recency": rng.integers(1, 13, n),
            "past_spend": rng.lognormal(5, 1, n).round(2),
            "sessions": rng.poisson(rng.gamma(2, 3, n)),
            "age": rng.normal(40, 12, n).clip(18, 85).round(),
            "tenure": np.where(rng.random(n) < 0.15, np.nan, tenure),
            "is_new": rng.integers(0, 2, n),
            "channel": rng.choice(["app", "phone", "web"], n, p=[0.4, 0.15, 0.45]),
            "city": np.char.add("city_", city.astype(str)),
            **{f"noise{i}": rng.standard_normal(n).round(3) for i in range(6)},
        }
    )
    log_odds = (
        -2.0
        - 0.09 * (features.recency - 6)
        + 0.35 * (np.log(features.past_spend) - 5)
        + 0.06 * (features.sessions - 6)
        - 0.4 * features.is_new
        + 0.3 * np.sin(city)
    )
    return features, log_odds.to_numpy()


def coupon(rng: Generator, n: int) -> pd.DataFrame:
    """Binary outcome, even split; persuadable segments and sleeping dogs."""
    f, base = customers(rng, n)
    shift = (
        0.15
        + 0.6 * ((f.channel == "app") & (f.recency > 6))
        - 0.5 * (f.age > 55)
        + 0.3 * f.tenure.isna()
    ).to_numpy()
    means = {"control": expit(base), "treated": expit(base + shift)}
    return draw_study(rng, f, means, np.array([0.5, 0.5]), bernoulli(rng))


def ads(rng: Generator, n: int) -> pd.DataFrame:
    """Rare outcome, 85/15 split; the effect mostly follows the baseline rate."""
    x = rng.standard_normal((n, 12)).round(3)
    base = -3.8 + 1.1 * x[:, 0] + 0.6 * np.maximum(x[:, 1], 0) - 0.5 * x[:, 2] * (x[:, 3] > 0)
    means = {"control": expit(base), "treated": expit(base + 0.3 + 0.15 * np.tanh(x[:, 4]))}
    return draw_study(rng, numbered(x), means, np.array([0.15, 0.85]), bernoulli(rng))


def revenue(rng: Generator, n: int) -> pd.DataFrame:
    """Mostly-zero, heavy-tailed spend, 70/30 split."""
    f, base = customers(rng, n)
    shift = (0.1 + 0.5 * f.is_new - 0.04 * (f.sessions - 6)).to_numpy()
    basket = 60.0
    means = {"control": basket * expit(base), "treated": basket * expit(base + shift)}

    def draw(mean: np.ndarray) -> np.ndarray:
        bought = rng.random(n) < mean / basket
        return (bought * basket * rng.lognormal(-0.32, 0.8, n)).round(2)

    return draw_study(rng, f, means, np.array([0.3, 0.7]), draw)


def flat(rng: Generator, n: int) -> pd.DataFrame:
    """The same effect for everybody: any heterogeneity found here is false."""
    f, base = customers(rng, n)
    control = 0.9 * expit(base)
    means = {"control": control, "treated": control + 0.03}
    return draw_study(rng, f, means, np.array([0.5, 0.5]), bernoulli(rng))


def offers(rng: Generator, n: int) -> pd.DataFrame:
    """Three offers against one control; the best offer differs by customer."""
    f, base = customers(rng, n)
    means = {
        "control": expit(base),
        "email": expit(base + 0.1 + 0.4 * (f.channel == "web").to_numpy()),
        "push": expit(base - 0.1 + 0.7 * (f.channel == "app").to_numpy()),
        "discount": expit(base + 0.3 + 0.05 * (f.recency - 6).to_numpy()),
    }
    return draw_study(rng, f, means, np.array([0.4, 0.2, 0.2, 0.2]), bernoulli(rng))


def continuous_study(
    rng: Generator, x: np.ndarray, base: np.ndarray, effect: np.ndarray, propensity: np.ndarray
) -> pd.DataFrame:
    means = {"control": base - effect / 2, "treated": base + effect / 2}
    shares = np.column_stack([1 - propensity, propensity])
    return draw_study(rng, numbered(x), means, shares, gaussian(rng))


def nie_wager_a(rng: Generator, n: int) -> pd.DataFrame:
    """Observational: hard baseline and propensity, easy effect (Nie and Wager 2021, setup A)."""
    x = rng.random((n, 12))
    wave = np.sin(np.pi * x[:, 0] * x[:, 1])
    base = wave + 2 * (x[:, 2] - 0.5) ** 2 + x[:, 3] + 0.5 * x[:, 4]
    return continuous_study(rng, x, base, (x[:, 0] + x[:, 1]) / 2, wave.clip(0.1, 0.9))


def nie_wager_b(rng: Generator, n: int) -> pd.DataFrame:
    """Randomised, continuous outcome, smooth effect (setup B)."""
    x = rng.standard_normal((n, 12))
    base = np.maximum(np.maximum(x[:, 0] + x[:, 1], x[:, 2]), 0) + np.maximum(x[:, 3] + x[:, 4], 0)
    return continuous_study(rng, x, base, x[:, 0] + np.logaddexp(0, x[:, 1]), np.full(n, 0.5))


def nie_wager_c(rng: Generator, n: int) -> pd.DataFrame:
    """Observational: strong confounding, constant effect (setup C)."""
    x = rng.standard_normal((n, 12))
    base = 2 * np.logaddexp(0, x[:, :3].sum(axis=1))
    return continuous_study(rng, x, base, np.ones(n), expit(-x[:, 1] - x[:, 2]))


def nie_wager_d(rng: Generator, n: int) -> pd.DataFrame:
    """Observational: the two arms' outcomes are unrelated (setup D)."""
    x = rng.standard_normal((n, 12))
    first, second = np.maximum(x[:, :3].sum(axis=1), 0), np.maximum(x[:, 3] + x[:, 4], 0)
    propensity = 1 / (1 + np.exp(-x[:, 0]) + np.exp(-x[:, 1]))
    return continuous_study(rng, x, (first + second) / 2, first - second, propensity)


SCENARIOS = {
    make.__name__: make
    for make in (
        coupon,
        ads,
        revenue,
        flat,
        offers,
        nie_wager_a,
        nie_wager_b,
        nie_wager_c,
        nie_wager_d,
    )
}
OBSERVATIONAL = {"nie_wager_a", "nie_wager_c", "nie_wager_d"}


def simulate(name: str, rows: int, seed: int) -> pd.DataFrame:
    return SCENARIOS[name](np.random.default_rng(seed), rows)


def feature_names(table: pd.DataFrame) -> list[str]:
    """The columns of a simulated table that a learner may see."""
    reserved = {"unit_id", "arm", "y", "is_test", "cluster"}
    return [name for name in table.columns if name not in reserved and not name.startswith("true_")]
