"""The CO₂ model of Rasmussen and Williams (2006, section 5.4.3), on its real data."""

import numpy as np
import pytest
from statsmodels.datasets import co2

import rffedu as rff


@pytest.mark.optimized
def test_features_forecast_nearly_as_well_as_the_exact_process(key):
    monthly = co2.load_pandas().data["co2"].resample("MS").mean().dropna()
    years, y = monthly.index.year + (monthly.index.month - 0.5) / 12, monthly.to_numpy()
    x, past = np.asarray(years), np.asarray(years) < 1992
    # Their values, without the rational-quadratic term.
    kernel = 66**2 * rff.RBF(67.0) + 2.4**2 * rff.RBF(90.0) * rff.Periodic(
        1.3, period=1
    )
    kernel += 0.18**2 * rff.RBF(1.6 / 12)

    def error(prior, fit):
        tuned, ridge = rff.tune(prior, x[past], y[past])
        forecast = fit(tuned, x[past], y[past], ridge=ridge).predict(x[~past])
        return np.sqrt(np.mean((forecast - y[~past]) ** 2))

    exact = error(kernel, rff.fit_exact)
    features = rff.FourierFeatures(kernel, n_dims=1, n_frequencies=512, key=key)
    assert error(features, rff.fit_fixed) < 1.5 * exact
    assert exact < np.sqrt(np.mean((y[past][-1] - y[~past]) ** 2)) / 2
