import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

from rffedu.estimators import RFFRegressor


def small(**options):
    return RFFRegressor(**{"n_frequencies": 128, "random_state": 0} | options)


@pytest.mark.parametrize("flavor", ["auto", "fixed", "learned", "ensemble"])
def test_the_defaults_come_close_to_the_noise(flavor, table):
    X, y, X_test, y_test = table
    model = RFFRegressor(flavor=flavor, random_state=0).fit(X, y)
    assert np.std(model.predict(X_test) - y_test) < 0.125
    assert model.noise_std_ == pytest.approx(0.1, rel=0.15)
    assert model.lengthscale_[2] > 5 * model.lengthscale_[0]


@pytest.mark.parametrize("flavor", ["fixed", "learned", "ensemble"])
def test_intervals_cover_new_rows_and_widen_far_away(flavor, table):
    X, y, X_test, y_test = table
    model = small(flavor=flavor).fit(X, y)
    mean, std = model.predict(X_test, return_std=True)
    assert 0.9 < np.mean(np.abs(y_test - mean) < 1.96 * std) < 0.98
    assert model.predict([[9, 9, 9]], return_std=True)[1] > 3 * std.mean()


@pytest.mark.optimized
@pytest.mark.parametrize(
    "flavor, n_rows", [("auto", 300), ("auto", 5000), ("learned", 300)]
)
@pytest.mark.parametrize("n_useless_columns", [0, 3])
def test_a_wiggly_series_is_found(flavor, n_rows, n_useless_columns):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (n_rows + 500, 1 + n_useless_columns))
    f = np.sin(20 * np.pi * X[:, 0])
    model = small(flavor=flavor)
    model.fit(X[500:], f[500:] + 0.05 * rng.normal(size=n_rows))
    assert model.score(X[:500], f[:500]) > 0.99


def test_given_scales_give_the_gaussian_process(table):
    X, y, X_test, _ = table
    scales = [0.5, 1.0, 2.0]
    model = small(kernel="rbf", lengthscale=scales, ridge=0.05, n_frequencies=4096)
    mean, std = model.fit(X, y).predict(X_test, return_std=True)
    exact = GaussianProcessRegressor(RBF(scales), alpha=0.05, optimizer=None)
    exact_mean, exact_std = exact.fit(X, y - y.mean()).predict(X_test, return_std=True)
    np.testing.assert_allclose(model.lengthscale_, scales)
    np.testing.assert_allclose(mean, exact_mean + y.mean(), atol=0.02)
    np.testing.assert_allclose(
        std, model.amplitude_ * np.sqrt(exact_std**2 + 0.05), rtol=0.02
    )


def test_the_fitted_settings_reproduce_the_fit(table):
    X, y, *_ = table
    X = np.column_stack([X, np.ones(len(X))])
    tuned = small().fit(X, y)
    settings = {"lengthscale": tuned.lengthscale_, "ridge": tuned.ridge_}
    again = small(kernel=tuned.kernel_, **settings).fit(X, y)
    np.testing.assert_allclose(again.predict(X), tuned.predict(X), atol=1e-8)


@pytest.mark.parametrize("flavor", ["fixed", "ensemble"])
def test_the_units_of_y_carry_through(flavor, table):
    X, y, X_test, _ = table
    mean, std = small(flavor=flavor).fit(X, y).predict(X_test, return_std=True)
    moved = small(flavor=flavor).fit(X, 1000 + 5 * y).predict(X_test, return_std=True)
    np.testing.assert_allclose(moved, [1000 + 5 * mean, 5 * std], rtol=1e-6)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X * [[1, 1e6, 1e-6]],
        lambda X: X * [[1e200, 1e-200, 1]],
        lambda X: X * 60 + 1.7e9,
        lambda X: (X * 4e9 + 1.7e12).astype(np.int64),
        lambda X: np.column_stack([X, np.full(len(X), 1e9 + 0.1)]),
    ],
    ids=["scales", "extremes", "seconds", "milliseconds", "constant column"],
)
def test_the_units_of_the_columns_do_not_matter(change, table):
    X, _, X_test, _ = table
    f, f_test = (np.sin(4 * rows[:, 0]) + rows[:, 1] ** 2 for rows in (X, X_test))
    assert small().fit(change(X), f).score(change(X_test), f_test) > 0.999


def test_mostly_repeated_rows_fit():
    x = np.repeat(np.linspace(0, 6, 60), 5)[:, None]
    model = small().fit(x, np.sin(x[:, 0]))
    assert model.score(x[:-5] + 0.05, np.sin(x[:-5, 0] + 0.05)) > 0.999


def test_rows_entered_twice_count_once(table):
    X, y, X_test, _ = table
    twice = small().fit(np.vstack([X, X[:200]]), np.append(y, y[:200]))
    np.testing.assert_array_equal(
        twice.predict(X_test, return_std=True),
        small().fit(X, y).predict(X_test, return_std=True),
    )


def test_repeated_measurements_all_count():
    X = np.repeat([[0], [1], [2]], 100, axis=0)
    y = np.tile(np.arange(100), 3) < np.repeat([0, 10, 80], 100)
    np.testing.assert_allclose(
        small().fit(X, y).predict([[0], [1], [2]]), [0, 0.1, 0.8], atol=0.02
    )


def test_too_few_frequencies_for_the_detail_still_find_the_trend():
    X = np.random.default_rng(0).uniform(-1, 1, (4000, 2))
    trend = np.sin(2 * X[:, 0]) + X[:, 1]
    y = trend + np.sin(60 * X[:, 0]) * np.sin(60 * X[:, 1])
    assert small(flavor="fixed", n_frequencies=8).fit(X, y).score(X, trend) > 0.95


@pytest.mark.parametrize(
    "X, y",
    [([[1, 2]], [3]), ([[1, 2]] * 3, [1, 2, 6]), ([[0, 1], [1, 0], [2, 2]], [3] * 3)],
    ids=["one row", "equal rows", "constant y"],
)
@pytest.mark.parametrize("flavor", ["auto", "learned"])
@pytest.mark.filterwarnings("ignore:The fit has learned next to nothing")
def test_with_nothing_to_learn_it_predicts_the_mean(flavor, X, y):
    mean, std = (
        small(flavor=flavor, steps=20)
        .fit(X, y)
        .predict([[1, 2], [5, -5]], return_std=True)
    )
    np.testing.assert_allclose(mean, 3)
    assert np.isfinite(std).all()


@pytest.mark.filterwarnings("ignore:The fit has learned next to nothing")
@pytest.mark.parametrize("seed", range(3))
def test_a_learned_fit_to_a_few_rows_does_not_deny_the_noise(seed, table):
    X, y = (part[:15] for part in table[:2])
    model = small(flavor="learned", steps=100, random_state=seed).fit(X, y)
    fixed = small(flavor="fixed", random_state=seed).fit(X, y)
    assert model.predict(X, return_std=True)[1].mean() > 0.5 * fixed.noise_std_


def test_each_target_column_gets_its_own_error_bars(table):
    X, y, X_test, _ = table
    model = small().fit(X, np.column_stack([y, 100 * y]))
    mean, std = model.predict(X_test, return_std=True)
    np.testing.assert_allclose(
        [mean[:, 1], std[:, 1]], [100 * mean[:, 0], 100 * std[:, 0]]
    )
    assert small().fit(X, y[:, None]).predict(X_test).shape == (len(X_test), 1)


def test_the_covariance_is_the_gaussian_processs(table):
    X, y, X_test, _ = table
    model = small(kernel="rbf", lengthscale=0.7, ridge=0.05, n_frequencies=4096)
    cov = model.fit(X, y).predict(2 * X_test[:20], return_cov=True)[1]
    exact = GaussianProcessRegressor(RBF(0.7) + WhiteKernel(0.05), optimizer=None)
    expected = exact.fit(X, y).predict(2 * X_test[:20], return_cov=True)[1]
    np.testing.assert_allclose(cov / model.amplitude_**2, expected, atol=0.03)


@pytest.mark.parametrize("flavor", ["fixed", "learned", "ensemble"])
@pytest.mark.parametrize("targets", [(), (2,)], ids=["one target", "two"])
def test_sds_covariances_and_samples_agree(flavor, targets, table):
    X, y, *_ = table
    y = np.column_stack([y, 50 * X[:, 2] + y]) if targets else y
    model = small(flavor=flavor, n_frequencies=32, steps=100).fit(X, y)
    points = [[0, 0, 0], [3, 3, 3], [3.1, 3, 3]]
    mean, std = model.predict(points, return_std=True)
    cov = model.predict(points, return_cov=True)[1]
    assert cov.shape == (3, 3, *targets)
    np.testing.assert_allclose(np.einsum("ii...->i...", cov), std**2)

    draws = model.sample_y(points, 20_000)
    assert draws.shape == (3, *targets, 20_000)
    scores = (draws - mean[..., None]) / std[..., None]
    products = np.mean(scores[:, None] * scores[None], axis=-1)
    np.testing.assert_allclose(products, cov / (std[:, None] * std[None]), atol=0.04)
    np.testing.assert_array_equal(draws, model.sample_y(points, 20_000))
    assert not np.array_equal(draws, model.sample_y(points, 20_000, random_state=1))
    with pytest.raises(ValueError, match="return_std or return_cov"):
        model.predict(points, return_std=True, return_cov=True)


@pytest.mark.parametrize(
    "name, value",
    [
        ("flavor", "deep"),
        ("kernel", "linear"),
        ("sampler", "halton"),
        ("n_frequencies", 0),
        ("n_frequencies", 10**9),
        ("lengthscale", [1, 2]),
        ("lengthscale", -1),
        ("lengthscale", "auto"),
        ("ridge", -1),
        ("steps", 0.5),
    ],
)
def test_a_bad_setting_is_named(name, value, table):
    with pytest.raises((ValueError, TypeError), match=name):
        small(**{name: value}).fit(*table[:2])


def test_a_failed_refit_leaves_no_half_of_a_model(table):
    X, y, *_ = table
    model = small().fit(X, y)
    with pytest.raises(ValueError, match="ridge"):
        model.set_params(ridge=-1).fit(2 * X, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_only_the_seed_is_random(table):
    X, y, *_ = table
    first, second = (clone(small()).fit(X, y).predict(X) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    assert not np.array_equal(first, small(random_state=1).fit(X, y).predict(X))
