import jax
import numpy as np

import rffedu as rff


def test_a_kernel_prints_as_the_code_that_builds_it():
    text = (
        "(50 * RBF(lengthscale=0.2, variance=1) + Cosine(period=11, variance=2))"
        ".on([1]) * (Matern(lengthscale=[1, 2], variance=1, nu=1.5) + 0.5)"
    )
    assert repr(eval(text, vars(rff))) == text


def test_maps_and_models_print_their_scales_and_the_shapes_of_the_rest(fourier, data):
    model = rff.fit_fixed(fourier(), data[0], np.full(60, 3), ridge=0.01)
    assert repr(model) == (
        "FixedModel(features=FourierFeatures(kernel=RBF(lengthscale=0.7, variance=1), "
        "n_dims=2, n_frequencies=8, sampler='iid'), weights=<float64[16]>, "
        "intercept=3, ridge=0.01)"
    )


def test_a_traced_kernel_prints():
    printed = []
    jax.jit(lambda kernel: printed.append(repr(kernel)))(rff.Cosine())
    assert printed == ["Cosine(period=<float64[]>, variance=<float64[]>)"]
