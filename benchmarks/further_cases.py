"""Cases beyond the simulator's: sharp niches, category effects, counts and small samples."""

import numpy as np
from scipy.special import expit

from upliftdb.simulate import bernoulli, continuous_study, customers, draw_study, gaussian, numbered

EVEN = np.array([0.5, 0.5])


def niche(rng, n):
    """Only one customer in twelve responds, and strongly."""
    f, base = customers(rng, n)
    inside = ((f.age < 32) & (f.recency <= 4)).to_numpy()
    means = {"control": expit(base), "treated": expit(base) * (1 - 0.2 * inside) + 0.2 * inside}
    return draw_study(rng, f, means, EVEN, bernoulli(rng))


def stores(rng, n):
    """Forty stores, each with an effect of its own."""
    x = rng.standard_normal((n, 6))
    store = rng.integers(0, 40, n)
    base = x[:, 0] + 0.5 * x[:, 1] ** 2 + rng.normal(0, 0.5, 40)[store]
    means = {"control": base, "treated": base + 0.2 + rng.normal(0, 0.3, 40)[store]}
    features = numbered(x).assign(store=np.char.add("s", store.astype(str)))
    return draw_study(rng, features, means, EVEN, gaussian(rng))


def orders(rng, n):
    """A count outcome whose effect peaks in the middle of one feature."""
    x = rng.standard_normal((n, 10))
    base = np.exp(-0.5 + 0.5 * x[:, 0] - 0.3 * np.abs(x[:, 1]))
    means = {"control": base, "treated": base * (1 + 0.5 * np.exp(-(x[:, 2] ** 2)))}
    return draw_study(rng, numbered(x), means, np.array([0.2, 0.8]), rng.poisson)


def checkerboard(rng, n):
    """The effect's sign is an interaction, with no main effect to find it by."""
    x = rng.standard_normal((n, 8))
    effect = 0.4 * np.sign(x[:, 0] * x[:, 1])
    return continuous_study(rng, x, x[:, 2] + np.sin(2 * x[:, 3]), effect, np.full(n, 0.5))


def pilot(rng, n):
    """A few thousand rows, with a step in the effect."""
    f, base = customers(rng, n)
    control = expit(base + 1.2)
    shift = np.where(f.channel == "web", 0.15, -0.02)
    means = {"control": control, "treated": (control + shift).clip(0, 1)}
    return draw_study(rng, f, means, EVEN, bernoulli(rng))


def targeted(rng, n):
    """Observational and small: treatment went to those who were likely to buy anyway."""
    x = rng.standard_normal((n, 10))
    base = -1 + x[:, 0] + 0.7 * (x[:, 1] > 0.5)
    means = {"control": expit(base), "treated": expit(base + 0.4 + 0.6 * (x[:, 2] > 0))}
    e = expit(0.8 * x[:, 0] + 0.8 * (x[:, 1] > 0.5) - 0.5)
    return draw_study(rng, numbered(x), means, np.column_stack([1 - e, e]), bernoulli(rng))


def wide(rng, n):
    """Eighty features, many of which move the effect a little."""
    x = rng.standard_normal((n, 80))
    effect = 0.3 + x[:, :20] @ rng.normal(0, 0.07, 20)
    return continuous_study(rng, x, x[:, 10:40] @ rng.normal(0, 0.2, 30), effect, np.full(n, 0.5))


# Each case's training rows, and whether it is observational.
FURTHER = {
    niche: (30_000, False),
    stores: (15_000, False),
    orders: (20_000, False),
    checkerboard: (8_000, False),
    pilot: (3_000, False),
    targeted: (5_000, True),
    wide: (6_000, False),
}
