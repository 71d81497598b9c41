import pytest

from promptc.errors import InputError
from promptc.tools.maths import math_eval


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("2^20 + 1", "1048577"),
        ("2^3^2", "512"),
        ("-2^2", "-4"),
        ("2^-2", "0.25"),
        (" (11 + 4) / 3\n", "5"),
        ("0.1 + 0.2", "0.3"),
        ("1.1 * 100", "110"),
        ("10^30 / 10", "1" + "0" * 29),
        ("6 × 7 − 4 ÷ 2", "40"),
        ("math.sqrt(16) + cos(pi)", "3"),
        ("mean([1, 2, 6]) + max(1, 2)", "5"),
        ("round(2.5) + round(2.675, 2)", "5.68"),
        ("factorial(20)", "2432902008176640000"),
        ("comb(10^6, 10^6 - 1)", "1000000"),
        ("9.11 > 9.9", "False"),
    ],
)
def test_an_expression_has_the_value_it_has_on_paper(expression, expected):
    assert str(math_eval(None, expression)) == expected


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        *[(huge, "too large") for huge in ["9^9^9^9", "10^3000 * 10^3000", "1e308 * 10", "1e999", "exp(1000)"]],
        *[(huge, "too large") for huge in ["factorial(10^9)", "comb(10^9, 10^8)", "round(5, -10^9)"]],
        ("1 / 0", "division by zero"),
        ("sqrt(-1)", "no value"),
        ("(-8)^0.5", "only real numbers"),
        ("'a' * 10^9", "only real numbers"),
        ("1 << 10^9", "only arithmetic"),
        ("(1).real", "only arithmetic"),
        ("1,000 + 1", "thousands separators"),
        ("sqr(4)", "did you mean 'sqrt'"),
        ("x + 1", "unknown name 'x'"),
        ("x = 1", "not an arithmetic expression"),
        ("", "not an arithmetic expression"),
        pytest.param("-" * 9000 + "1", "nested too deeply", id="deep"),
        pytest.param("1+" * 9000, "longer than", id="long"),
    ],
)
def test_a_bad_expression_is_refused_with_its_cause(expression, cause):
    with pytest.raises(InputError, match=cause):
        math_eval(None, expression)
