import numpy as np
import pytest
from sklearn.linear_model import Lasso

from upliftdb.learners import lasso


@pytest.mark.parametrize("correlation", [0, 0.9])
def test_the_path_equals_scikit_learns(correlation):
    rng, n = np.random.default_rng(0), 500
    x = rng.normal(size=(n, 12)) * np.sqrt(1 - correlation)
    x += rng.normal(1, 1, (n, 1)) * np.sqrt(correlation)
    y = 3 + x[:, :4] @ [2, -1, 0.5, 0.1] + rng.normal(size=n)
    terms = np.c_[np.ones(n), x]
    path = lasso._path(terms.T @ terms, terms.T @ y)
    largest = np.abs(x.T @ (y - y.mean())).max() / n
    for found, share in zip(path.T, lasso._PENALTIES, strict=True):
        peer = Lasso(largest * share, tol=1e-10, max_iter=100_000).fit(x, y)
        np.testing.assert_allclose(found, np.r_[peer.intercept_, peer.coef_], atol=0.01)
