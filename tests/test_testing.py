import pytest
from sklearn.metrics import r2_score

from r2sym import R2, InputError, R2_adj
from r2sym.testing import assert_implements, assert_proved


def test_a_false_claim_fails_with_its_counterexample():
    with pytest.raises(AssertionError, match="A counterexample"):
        assert_proved("R2 >= 0")


def test_plain_arithmetic_is_proved():
    assert assert_implements(lambda p, n, r2: r2 - (1 - r2) * p / (n - p - 1), R2_adj).verdict == "proved"
    assert assert_implements(lambda a, b: 1 - a / b, R2, names={"a": "SS_res", "b": "SS_tot"}).verdict == "proved"


def guarded(r2, n_samples, n_features):
    if n_samples <= n_features + 1:
        raise ValueError
    return 1 - (1 - r2) * (n_samples - 1) / (n_samples - n_features - 1)


def test_a_function_that_branches_is_only_tested():
    assert assert_implements(guarded, R2_adj).verdict == "tested"


@pytest.mark.parametrize(
    ("function", "quantity", "message"),
    [
        (lambda r2, n, p: 1 - (1 - r2) * (n - 1) / (n - p), R2_adj, "it gives"),
        (lambda r2, n, p: max(0, guarded(r2, n, p)), R2_adj, "it gives 0"),
        (lambda r2, n, p: guarded(r2, n, p) if p != 2 else r2, R2_adj, "p = 2"),
        (lambda r2, n, p: r2 if isinstance(n, int) else 1 - (1 - r2) * (n - 1) / (n - p - 1), R2_adj, "cases"),
        (lambda ss_res, ss_tot: ss_res * (1 / ss_res - 1 / ss_tot), R2, "ZeroDivisionError"),
        (lambda y, yhat: 1 - sum((y - yhat) ** 2) / (sum(y**2) - sum(y) ** 2 / len(y)), R2, "a large offset"),
        (lambda y, yhat: r2_score(yhat, y), R2, "a good fit"),
    ],
)
def test_a_wrong_function_fails_with_a_case(function, quantity, message):
    with pytest.raises(AssertionError, match=message.replace(" ", r"\s")):
        assert_implements(function, quantity)


def test_an_unknown_parameter_is_not_guessed():
    with pytest.raises(InputError, match="sse"):
        assert_implements(lambda sse, sst: 1 - sse / sst, R2)
