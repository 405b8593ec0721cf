"""The estimators' shortcuts, against the core's evidence and against refitting."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize, minimize_scalar
from scipy.special import logsumexp

import rffedu as rff
from rffedu.estimators import blocks, search
from rffedu.estimators.candidate import leave_one_out
from rffedu.estimators.table import Rows, typical_weight


def best_log_evidence(prior_at, x, y, ratio):
    def loss(log_variance):
        variance = np.exp(log_variance)
        options = {"ridge": ratio * variance, "fit_intercept": False}
        return -float(rff.log_evidence(prior_at(variance), x, y, **options))

    return -minimize_scalar(loss, bounds=(-8, 8), options={"xatol": 1e-8}).fun


@pytest.fixture
def two_targets(data):
    x, y, _ = data
    return x, np.column_stack([y, x[:, 0]])


def test_a_blocks_loss_is_the_exact_evidence(two_targets):
    logs = np.log([0.1, 0.5, 2.0])
    value, gradient = blocks.loss(logs, *two_targets)
    expected = best_log_evidence(
        lambda variance: rff.Matern([0.5, 2.0], variance=variance), *two_targets, 0.1
    )
    assert -value == pytest.approx(expected)
    differences = approx_fprime(logs, lambda at: blocks.loss(at, *two_targets)[0])
    np.testing.assert_allclose(gradient, differences, rtol=1e-4)


@pytest.mark.parametrize("count", [8, 30, 50], ids=["primal", "square", "dual"])
def test_a_draws_score_is_its_evidence(count, fourier, two_targets):
    score = search.evidence_by_ridge(fourier(count).frequencies, *two_targets)
    expected = best_log_evidence(
        lambda variance: fourier(count, variance=variance), *two_targets, 0.1
    )
    assert score(0.1) == pytest.approx(expected)


@pytest.mark.parametrize(
    "count, lengthscale, ridge",
    [(8, 0.7, 0.1), (50, 0.7, 0.1), (200, 0.1, 1e-10)],
    ids=["primal", "dual", "interpolating"],
)
@pytest.mark.parametrize("weights", [[1.0], [0.1, 3, 3]], ids=["even", "weighted"])
def test_leaving_one_out_equals_refitting(
    count, lengthscale, ridge, weights, fourier, two_targets
):
    def fit(x, y, w):
        options = {"ridge": ridge, "sample_weight": w, "fit_intercept": False}
        return rff.fit_fixed(fourier(count, lengthscale), x, y, **options)

    x, y = map(np.asarray, two_targets)
    rows = Rows(x, y, np.resize(weights, len(x)))
    _, errors, variances = leave_one_out(fit(*rows), rows, np.arange(5, 10))
    for row, error, variance in zip(range(5, 10), errors, variances, strict=True):
        refit = fit(*rows.take(np.arange(len(x)) != row))
        np.testing.assert_allclose(error, y[row] - refit.predict(x[[row]])[0])
        np.testing.assert_allclose(
            variance,
            refit.predict_std(x[[row]])[0] ** 2 + ridge / typical_weight(rows.w),
        )


def test_the_occam_penalty_compares_priors_as_the_integral_does():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(150, 2))
    y = np.sin(2 * x[:, :1]) + np.cos(2 * x[:, 1:]) + 0.2 * rng.normal(size=(150, 1))
    best = minimize(blocks.loss, np.zeros(3), (x, y), jac=True).x
    # With two columns, the prior acts on one coordinate: integrate the rest out.
    gaps = np.linspace(-1, 1, 21)

    def profile(gap):
        def loss(free):
            return blocks.loss(
                np.r_[free[0], free[1] + np.r_[gap, -gap] / 2**0.5], x, y
            )

        return minimize(lambda free: loss(free)[0], best[:2], method="Nelder-Mead").fun

    losses = np.array([profile(gap) for gap in gaps])
    gains = []
    for spread in (0.1, 2.0):
        total = losses + gaps**2 / (2 * spread**2)
        integral = logsumexp(-total) - np.log(spread)
        laplace = -total.min() - blocks.occam_penalty(best, x, 1, spread)
        gains.append([integral, laplace])
    exact, approximate = np.subtract(*gains)
    assert exact > 1
    assert approximate == pytest.approx(exact, abs=0.2)
