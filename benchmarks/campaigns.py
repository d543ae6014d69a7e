"""The campaigns that accuracy and regret are reported on. No default may be tuned on them."""

import numpy as np
import pandas as pd
from scipy.special import expit

from upliftdb.simulate import bernoulli, draw_study, gaussian

NEW_ROWS = 10_000


def shoppers(rng, n):
    """Features that move together, as a customer's do."""
    keen = rng.normal(size=n)
    orders = rng.poisson(np.exp(1 + 0.6 * keen))
    return pd.DataFrame(
        {
            "days_idle": np.ceil(rng.gamma(2, 45 * np.exp(-0.3 * keen))),
            "orders": orders,
            "spend": (orders * rng.lognormal(3.5, 0.5, n)).round(2),
            "opens": rng.binomial(20, expit(0.7 * keen - 1 + rng.normal(size=n))),
            "discount_share": rng.beta(1.5, 3, n).round(2),
            "age": np.where(rng.random(n) < 0.1, np.nan, rng.integers(18, 80, n)),
            "plan": rng.choice(["basic", "plus", "family", "student"], n, p=[0.4, 0.3, 0.2, 0.1]),
            "region": rng.choice(list("ABCDEFGH"), n),
            "has_app": 1 * (rng.random(n) < expit(keen)),
            "distance": rng.exponential(8, n).round(1),
        }
    )


def winback(rng, n):
    """Those who are drifting away respond, the more if they like discounts. Fresh buyers are put off."""
    f = shoppers(rng, n)
    base = -0.6 - f.days_idle / 110 + 0.3 * np.log1p(f.orders)
    drifting = np.exp(-(np.log(f.days_idle / 100) ** 2) / 0.5)
    shift = drifting * (0.2 + 1.5 * f.discount_share) - 0.25 * (f.days_idle < 25)
    means = {"control": expit(base).to_numpy(), "treated": expit(base + shift).to_numpy()}
    return draw_study(rng, f, means, np.array([0.5, 0.5]), bernoulli(rng))


def upgrade(rng, n):
    """A sharp niche: the one in ten who are on the basic plan and open many e-mails."""
    f = shoppers(rng, n)
    control = expit(-2 + 0.06 * f.opens + 0.4 * f.has_app - 0.02 * f.distance).to_numpy()
    inside = ((f.plan == "basic") & (f.opens >= 9)).to_numpy()
    means = {"control": control, "treated": control + 0.01 + 0.22 * inside}
    return draw_study(rng, f, means, np.array([0.4, 0.6]), bernoulli(rng))


def delivery(rng, n):
    """Skewed revenue and a 25% control. Free delivery matters with distance, and enlarges families' baskets."""
    f = shoppers(rng, n)
    base = (-1.2 + 0.35 * np.log1p(f.orders) - 0.03 * f.distance).to_numpy()
    shift = 0.9 * np.tanh(f.distance / 12).to_numpy() - 0.15
    basket = (25 + 4 * np.log1p(f.spend)).to_numpy()
    larger = basket * np.where(f.plan == "family", 1.2, 1)
    means = {"control": expit(base) * basket, "treated": expit(base + shift) * larger}

    def draw(mean):
        size = np.where(mean == means["control"], basket, larger)
        return ((rng.random(n) < mean / size) * size * rng.lognormal(-0.405, 0.9, n)).round(2)

    return draw_study(rng, f, means, np.array([0.25, 0.75]), draw)


def visits(rng, n):
    """Observational: representatives chose whom to visit, and the effect is a smooth interaction."""
    x = rng.normal(size=(n, 9)) + 0.5 * rng.normal(size=(n, 1))
    base = x[:, 0] + np.sqrt(1 + x[:, 1] ** 2) + 0.5 * x[:, 2] * np.tanh(x[:, 3])
    effect = 0.3 + 0.5 * np.tanh(x[:, 1]) * expit(2 * x[:, 4]) + 0.15 * np.sin(x[:, 5])
    e = 0.08 + 0.8 * expit(0.8 * x[:, 0] + 0.5 * x[:, 4] - 0.4)
    f = pd.DataFrame(x.round(3)).add_prefix("x")
    means = {"control": base, "treated": base + effect}
    return draw_study(rng, f, means, np.column_stack([1 - e, e]), gaussian(rng))


def appeal(rng, n):
    """Twenty correlated scores, eight of which move the effect a little."""
    x = rng.normal(size=(n, 20)) + rng.normal(size=(n, 4)).repeat(5, axis=1)
    base = -1.8 + x[:, ::4] @ [0.3, -0.25, 0.2, 0.15, -0.1]
    shift = 0.3 + x[:, 1:17:2] @ [0.12, 0.1, -0.1, 0.08, -0.08, 0.06, 0.06, -0.05]
    means = {"control": expit(base), "treated": expit(base + shift)}
    f = pd.DataFrame(x.round(3)).add_prefix("x")
    return draw_study(rng, f, means, np.array([0.5, 0.5]), bernoulli(rng))


def reminder(rng, n):
    """The same effect for everybody."""
    f = shoppers(rng, n)
    control = 0.8 * expit(-1 - f.days_idle / 150 + 0.05 * f.opens).to_numpy()
    means = {"control": control, "treated": control + 0.06}
    return draw_study(rng, f, means, np.array([0.5, 0.5]), bernoulli(rng))


CAMPAIGNS = {make.__name__: make for make in (winback, upgrade, delivery, visits, appeal)}
# The number of seeds for each size.
SEEDS = {3000: 3, 10_000: 2, 50_000: 1}


def draw(make, rows, seed):
    """A study, and new customers of the same kind."""
    table = make(np.random.default_rng([rows, seed]), rows + NEW_ROWS)
    return table[:rows], table[rows:]


def design(make):
    return "observational" if make is visits else "randomized"


def prices(truth):
    """For each situation, the cost of a contact and the share of customers that the budget pays for."""
    return {
        "break-even": (truth.mean(), 1),
        "dear": (truth.mean() + truth.std(), 1),
        "budget": (truth.mean() / 4, 0.2),
    }


def follow(scores, cost, share):
    """Whom a list picks that follows `scores`."""
    rank = np.argsort(np.argsort(-scores, kind="stable"))
    return (scores > cost) & (rank < share * len(scores))


def regret(is_picked, truth, cost, share):
    """The profit for each customer that an oracle earns beyond the list's."""
    return np.mean((truth - cost) * (1.0 * follow(truth, cost, share) - is_picked))
