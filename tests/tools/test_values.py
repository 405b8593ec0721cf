import pytest
from docutils import nodes

from tools.values import typeset


@pytest.mark.parametrize(
    ("value", "tex"),
    [
        ("1e-08", "10^{-8}"),
        ("5e-06", r"5 \times 10^{-6}"),
        ("-1.5e+12", r"-1.5 \times 10^{12}"),
    ],
)
def test_scientific_notation_becomes_a_power_of_ten(value, tex):
    shown = typeset(value)
    assert isinstance(shown, nodes.math) and shown.astext() == tex


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("-2.7", "−2.7"),
        ("-5 [-7, -2]", "−5 [−7, −2]"),
        ("2026-12-01", "2026-12-01"),
        ("5%-7%", "5%-7%"),
        ("$x$ is 1e-08 or so", "$x$ is 1e-08 or so"),
    ],
)
def test_other_values_stay_text_with_true_minus_signs(value, text):
    shown = typeset(value)
    assert isinstance(shown, nodes.Text) and shown == text
