"""Claims whose truth is known, model-labelled. textbook.jsonl has identities and classic mistakes; claims.txt has
harder kinds, and claims written to draw a wrong verdict."""

import json
from pathlib import Path

import pytest

from r2sym import prove

HERE = Path(__file__).parent
VERDICTS = {"T": "proved", "F": "refuted", "V": "vacuous", "U": "unknown"}


def cases():
    for case in map(json.loads, (HERE / "textbook.jsonl").read_text().splitlines()):
        yield pytest.param("FT"[case["truth"]], case["model"], case["claim"], case["given"], id=case["id"])
    for number, line in enumerate((HERE / "claims.txt").read_text().splitlines(), 1):
        if line and not line.startswith("#"):
            truth, model, statement, *givens = line.split("; ")
            yield pytest.param(truth, model, statement, givens, id=f"line-{number}")


@pytest.mark.parametrize(("truth", "model", "statement", "givens"), list(cases()))
def test_verdict(truth, model, statement, givens):
    proof = prove(statement, model, givens)
    assert proof.verdict in (VERDICTS[truth.upper()], *["unknown"] * truth.islower())
    assert (proof.counterexample is not None) == (proof.verdict == "refuted")
    assert proof.verdict.title() in str(proof)


def test_the_working_does_not_just_repeat_the_claim():
    text = str(prove("SS_tot = sum(y^2) - n*ybar^2"))
    assert "Σyᵢ² − n·ȳ² = SS_tot" not in text
    assert text.count("= (n·Σyᵢ² − (Σyᵢ)²)/n") == 2


def test_a_counterexample_has_small_numbers():
    found = prove("R2 >= 0.8", given=["2*abs(e) <= abs(y - ybar)"]).counterexample
    assert all(abs(int(value)) <= 10 for value in [*found["y"], *found["yhat"]])
