"""Questions on learned features, ensembles, designed spectra and wide networks."""

from math import acos, cos, exp, hypot, log, pi, sin, sqrt
from statistics import mean, pvariance, variance

from ..model import Vector, Working, between, plus, question, survives
from .shared import dot, gaussian


@question(
    "learned-features",
    "The gradient of a frequency",
    r"""A model is $f(x) = \beta^c \cos\omega x + \beta^s \sin\omega x$, with
    $(\beta^c, \beta^s) = @beta$ and $\omega = @omega$. Its loss on the one point
    $x = @x$, $y = @y$ is $L = (f(x) - y)^2$. Find $\partial L / \partial\omega$.""",
    r"""The error is $e = f(x) - y = @error$. The prediction moves at the rate
    $\partial f/\partial\omega = x\,(\beta^s \cos\omega x - \beta^c \sin\omega x)$,
    which is $@rate$. So the gradient is $2 \cdot @(error) \cdot @(rate) = @answer$.""",
    beta=between(-2, 2, 0.5, size=2),
    omega=between(1, 5, 0.5),
    x=between(0.2, 1.5, 0.1),
    y=between(-2, 2, 0.5),
)
def frequency_gradient(beta: Vector, omega: float, x: float, y: float) -> Working:
    c, s = cos(omega * x), sin(omega * x)
    error, rate = dot(beta, (c, s)) - y, x * (beta[1] * c - beta[0] * s)
    slope = 2 * error * rate
    return Working(
        slope,
        slips=[slope / x, slope / 2, 2 * error * x * (beta[1] * c + beta[0] * s)],
        fair=survives(beta[0] * c, beta[1] * s, -y)
        and survives(beta[1] * c, -beta[0] * s),
        error=error,
        rate=rate,
    )


@question(
    "learned-features",
    "The chance of a lucky start",
    r"""Training finds a sine of frequency $\omega_0 = @omega$ if at least one of its
    $M = @count$ frequencies starts within $\pi$ of $\pm\omega_0$. They are independent
    draws from the spectrum $p$ of the kernel $e^{-\delta^2/(2\ell^2)}$, with
    $\ell = @ell$. Take $p_\text{hit} = 4\pi\,p(\omega_0)$ as the chance that one draw
    does so. Find the probability of success.""",
    r"""The spectrum is normal with sd $1/\ell$, so
    $p(\omega_0) = \ell\, e^{-\ell^2\omega_0^2/2} / \sqrt{2\pi} = @p$ and
    $p_\text{hit} = @hit$. The chance that not all the draws miss is
    $1 - (1 - p_\text{hit})^{@count} = @answer$.""",
    omega=between(20, 50),
    count=between(4, 32),
    ell=between(0.04, 0.12, 0.01),
)
def lucky_start(omega: float, count: int, ell: float) -> Working:
    p = ell * gaussian(omega, 1 / ell) / sqrt(2 * pi)
    hit = 4 * pi * p
    chance = 1 - (1 - hit) ** count
    slips = [1, count * hit, 1 - chance]
    return Working(chance, slips=slips, fair=hit > 0.01, p=p, hit=hit)


@question(
    "ensembles",
    "The band of one fit",
    r"""A model is $f(x) = \beta_1 \cos\omega x + \beta_2 \sin\omega x$, with
    $\omega = @omega$ and the prior $\beta \sim \mathcal{N}(0, I)$. It is observed
    $N = @n$ times at $x = 0$, with independent noise of variance $\lambda = @ridge$.
    Find the posterior standard deviation of $f(@x)$.""",
    r"""The data see only $\beta_1$, whose variance falls to
    $\lambda/(N + \lambda) = @left$, while that of $\beta_2$ stays at 1. So
    $\hat v = @left \cos^2 @angle + \sin^2 @angle = @v$, and its root is $@answer$.""",
    omega=between(1, 6, 0.5),
    n=between(2, 9),
    ridge=between(0.2, 2, 0.2),
    x=between(0.1, 1.2, 0.1),
)
def one_fit_band(omega: float, n: int, ridge: float, x: float) -> Working:
    left, angle = ridge / (n + ridge), omega * x
    v = left * cos(angle) ** 2 + sin(angle) ** 2
    slips = [v, abs(sin(angle)), sqrt(v + ridge)]
    return Working(sqrt(v), slips=slips, left=left, angle=angle, v=v)


@question(
    "ensembles",
    "A band for a new observation",
    r"""At one input, the $J = 4$ members of an ensemble predict $@members$. Their
    spread $S^2$ is the mean squared deviation from their mean, with divisor $J$. The
    noise variance is $\lambda = @ridge$. The band for a new noisy observation reaches
    two standard deviations to either side of the mean. Find its upper end.""",
    r"""The mean is $@center$, and $S^2 = @spread$. Variances add, so a new observation
    has sd $\sqrt{S^2 + \lambda} = @sd$. The band ends at
    $@center + 2 \cdot @sd = @answer$.""",
    members=between(-1.5, 3, 0.1, size=4),
    ridge=between(0.1, 0.9, 0.1),
)
def ensemble_band(members: Vector, ridge: float) -> Working:
    center, spread = mean(members), pvariance(members)
    sd = sqrt(spread + ridge)
    wrong = [sqrt(spread), sqrt(spread) + sqrt(ridge), sqrt(variance(members) + ridge)]
    return Working(
        center + 2 * sd,
        slips=[2 * sd, *(center + 2 * other for other in wrong)],
        fair=survives(center, 2 * sd),
        center=center,
        spread=spread,
        sd=sd,
    )


@question(
    "ensembles",
    "A member with a randomized prior",
    r"""A model has one feature, which takes the values $\Phi = @phi$ at two points with
    the targets $y = @y$. A member of an ensemble draws the weight $\beta_0 = @start$
    and the noise $\tilde\varepsilon = @noise$. It then minimizes
    $\lVert y + \tilde\varepsilon - \Phi\beta \rVert^2 + \lambda (\beta - \beta_0)^2$,
    with $\lambda = @ridge$. Find its weight $\beta$.""",
    r"""The derivative vanishes where $(\Phi^\top\Phi + \lambda)\,\beta$ equals
    $\Phi^\top (y + \tilde\varepsilon) + \lambda\beta_0$. So
    $\beta = (@total) / @bottom = @answer$.""",
    phi=between(-2, 2, 0.5, size=2),
    y=between(-3, 3, size=2),
    start=between(-2, 2, 0.1),
    noise=between(-0.9, 0.9, 0.1, size=2),
    ridge=between(0.2, 1, 0.1),
)
def randomized_prior(
    phi: Vector, y: Vector, start: float, noise: Vector, ridge: float
) -> Working:
    data, pull = dot(phi, y) + dot(phi, noise), ridge * start
    bottom = dot(phi, phi) + ridge
    return Working(
        (data + pull) / bottom,
        slips=[data / bottom, (dot(phi, y) + pull) / bottom],
        total=plus(data, pull),
        bottom=bottom,
    )


@question(
    "designing-a-spectrum",
    "A cycle that drifts",
    r"""A season that changes slowly is modeled by the product of a Gaussian kernel
    $e^{-\delta^2/(2\ell_1^2)}$ and a periodic kernel
    $\exp((\cos\theta - 1)/\ell_2^2)$, where $\theta = 2\pi\delta/P$. With
    $\ell_1 = @slow$, $\ell_2 = @ell$ and $P = @period$, find the correlation between
    two values that are $\delta = @delta$ apart.""",
    r"""The Gaussian factor is $@decay$. The angle is $\theta = @theta$, so the periodic
    factor is $@cycle$. Both are 1 at $\delta = 0$, so the correlation is their product,
    $@answer$.""",
    slow=between(10, 40, 5),
    ell=between(0.8, 1.6, 0.1),
    period=between(5, 12),
    delta=between(6, 18),
)
def drifting_cycle(slow: float, ell: float, period: float, delta: float) -> Working:
    theta, decay = 2 * pi * delta / period, gaussian(delta, slow)
    cycle = exp((cos(theta) - 1) / ell**2)
    return Working(
        decay * cycle,
        slips=[decay, cycle],
        fair=theta < 10,
        theta=theta,
        decay=decay,
        cycle=cycle,
    )


@question(
    "designing-a-spectrum",
    "The spectrum of a sum and a product",
    r"""Let $g(\delta) = e^{-\delta^2/(2\ell^2)}$, with $\ell = @ell$. A trend and a
    wave are modeled together by the kernel
    $k(\delta) = @trend\,g(\delta) + @wave\,g(\delta) \cos\omega_0\delta$, with
    $\omega_0 = @omega$. Find $\mathbb{E}\,\omega^2$ under its spectral density, which
    integrates to 1.""",
    r"""The spectrum of $g$ has $\mathbb{E}\,\omega^2 = 1/\ell^2 = @base$. The product
    adds an independent $\pm\omega_0$, which raises that by $\omega_0^2$. A sum mixes
    spectra in proportion to their variances, so the wave has the share $@share$. Hence
    $\mathbb{E}\,\omega^2 = @base + @share \cdot @omega^2 = @answer$.""",
    ell=between(0.4, 2, 0.2),
    trend=between(2, 9),
    wave=between(2, 9),
    omega=between(1.5, 6, 0.5),
)
def mixture_moment(ell: float, trend: int, wave: int, omega: float) -> Working:
    base, share = 1 / ell**2, wave / (trend + wave)
    slips = [base + omega**2 / 2, share * omega**2, base + omega**2]
    return Working(base + share * omega**2, slips=slips, base=base, share=share)


@question(
    "fixed-learned-or-ensemble",
    "A log predictive density",
    r"""At a test input, a model gives $f$ a Gaussian posterior with mean
    $\mu = @mu$ and standard deviation $@sd$. The noise variance is $\lambda = @ridge$,
    and the noisy target turns out to be $y = @y$. Find its log predictive density.""",
    r"""The target has variance $s^2 = @sd^2 + \lambda = @v$. So its log density is
    $-\tfrac12 \log 2\pi s^2 - (y - \mu)^2/(2s^2)$, or $@total = @answer$.""",
    mu=between(-2, 2, 0.1),
    sd=between(0.2, 0.9, 0.1),
    ridge=between(0.05, 0.5, 0.05),
    y=between(-2, 2, 0.1),
)
def predictive_density(mu: float, sd: float, ridge: float, y: float) -> Working:
    def terms(v: float) -> Vector:
        return -log(2 * pi * v) / 2, -((y - mu) ** 2) / (2 * v)

    v = sd**2 + ridge
    return Working(
        sum(terms(v)),
        slips=[terms(v)[1], *(sum(terms(w)) for w in (sd**2, sd**2 + ridge**2))],
        fair=0 < (y - mu) ** 2 < 9 * v and survives(*terms(v)),
        v=v,
        total=plus(*terms(v)),
    )


@question(
    "fixed-learned-or-ensemble",
    "What averaging gains",
    r"""At an input where the truth is $f = @truth$, four members predict $@members$.
    The ensemble predicts their mean. Find the ensemble's squared error, divided by the
    mean of the members' squared errors.""",
    r"""The mean is $@center$, with squared error $@own$. The members' squared errors
    average $@average$, which is more by their variance, $@spread$. The ratio is
    $@answer$.""",
    truth=between(0.5, 3, 0.5),
    members=between(0.1, 3.5, 0.1, size=4),
)
def averaging_gain(truth: float, members: Vector) -> Working:
    center, spread = mean(members), pvariance(members)
    own = (center - truth) ** 2
    if not spread:
        return Working(1, slips=[], fair=False)
    ratio = own / (own + spread)
    return Working(
        ratio,
        slips=[sqrt(ratio), 1 - ratio, 1 / 4],
        center=center,
        own=own,
        spread=spread,
        average=own + spread,
    )


def _relu_layer(x: float, z: float) -> tuple[float, float, float]:
    """For u = (x, 1) and u′ = (z, 1): ‖u‖‖u′‖, their angle and the ReLU kernel."""
    lengths = hypot(x, 1) * hypot(z, 1)
    theta = acos(min((x * z + 1) / lengths, 1))
    return lengths, theta, lengths * (sin(theta) + (pi - theta) * cos(theta)) / pi


@question(
    "kernels-and-networks",
    "The kernel of a ReLU layer",
    r"""A wide layer has the features
    $\phi_m(x) = \sqrt{2/M}\,\operatorname{ReLU}(w_m x + a_m)$, where every $w_m$ and
    $a_m$ is an independent standard normal. Recall that, for standard normal weights
    $w$ and vectors $u$ and $u'$ at an angle $\theta$, the product
    $\operatorname{ReLU}(w^\top u) \operatorname{ReLU}(w^\top u')$ has mean
    $\lVert u \rVert \lVert u' \rVert (\sin\theta + (\pi - \theta)\cos\theta) / (2\pi)$.
    Find the limit of $\phi(@x)^\top \phi(@z)$ as $M$ grows.""",
    r"""The bias acts on a constant input, so $u = (@x,\ 1)$ and $u' = (@z,\ 1)$. Then
    $\lVert u \rVert \lVert u' \rVert = @lengths$ and $u^\top u' = @inner$, so
    $\theta = @theta$. The limit is twice the given mean, or $@answer$.""",
    x=between(-2, 3, 0.1),
    z=between(0.2, 3, 0.1),
)
def relu_kernel(x: float, z: float) -> Working:
    lengths, theta, k = _relu_layer(x, z)
    return Working(
        k,
        slips=[k / 2, max(x * z, 0), x * z + 1],
        fair=theta < 1.9,
        lengths=lengths,
        inner=x * z + 1,
        theta=theta,
    )


@question(
    "kernels-and-networks",
    "The neural tangent kernel",
    r"""The network
    $f(x) = \sqrt{2/M} \sum_m \beta_m \operatorname{ReLU}(w_m^\top u)$, where
    $u = (x, 1)$, starts from standard normal weights. As $M$ grows, the gradients in
    $\beta$ contribute the arc-cosine kernel $k(x, z)$ to its tangent kernel
    $\Theta(x, z)$. Find $\Theta(x, z) - k(x, z)$, the part from the gradients in the
    $w_m$, at $x = @x$ and $z = @z$. Recall that a unit is on at both $u$ and
    $u' = (z, 1)$ with probability $(\pi - \theta)/(2\pi)$, where $\theta$ is the angle
    between them.""",
    r"""The gradient in $w_m$ is $\sqrt{2/M}\,\beta_m u$ where the unit is on, and 0
    elsewhere. So the part is $u^\top u'\,(\pi - \theta)/\pi$. Here
    $u^\top u' = @inner$ and $\lVert u \rVert \lVert u' \rVert = @lengths$, so
    $\theta = @theta$, which gives $@answer$.""",
    x=between(-3, 3, 0.1),
    z=between(0.2, 3, 0.1),
)
def tangent_kernel(x: float, z: float) -> Working:
    lengths, theta, k = _relu_layer(x, z)
    inner = x * z + 1
    part = inner * (pi - theta) / pi
    return Working(
        part,
        slips=[part / 2, inner, part + k],
        fair=0.4 < theta < 2.5,
        lengths=lengths,
        inner=inner,
        theta=theta,
    )
