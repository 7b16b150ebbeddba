"""From a problem to its worked solution, and whether that meets what the teacher expected."""

from collections.abc import Iterator
from pathlib import Path

from r2sym.algebra.numbers import readable, round_to, significant
from r2sym.algebra.working import Prose
from r2sym.data.least_squares import least_squares
from r2sym.data.sums import INTERCEPT, Data, Term
from r2sym.errors import InputError
from r2sym.worked.comparisons import from_models
from r2sym.worked.fits import from_fit
from r2sym.worked.observations import features_of, gather
from r2sym.worked.predictions import from_predictions
from r2sym.worked.problem import Candidate, Problem
from r2sym.worked.solution import Solution
from r2sym.worked.summaries import from_correlation, from_summary
from r2sym.worked.working import Working


def solve(problem: Problem, digits: int = 3, folder: Path = Path()) -> Solution:
    """A data file is looked for in `folder`."""
    working = Working(digits if problem.digits is None else problem.digits, " ".join(problem.unit.split()))
    data: Data | None = None
    if problem.models:
        solution, data = from_models(working, problem, folder)
    elif problem.yhat is not None:
        data, (column,) = gather(problem, [("yhat", problem.yhat, 1)], folder)
        solution = from_predictions(working, data, column, problem.p)
    elif problem.x is not None:
        features = features_of(problem, problem.x)
        data, columns = gather(problem, [(name, series, problem.degree) for name, series in features.items()], folder)
        terms = [Term(column, power) for column in columns for power in range(1, problem.degree + 1)]
        fit = least_squares(data, terms if problem.no_intercept else [INTERCEPT, *terms])
        if problem.p not in (None, fit.p):
            raise InputError(f"p is {problem.p}, but the fit has {fit.p} independent features")
        solution = from_fit(working, data, fit)
    else:
        solution = (from_summary if problem.r is None else from_correlation)(working, problem)

    if data and data.source:
        solution.extra |= {"dropped_rows": len(data.dropped), "dropped_row_numbers": data.dropped}
    if problem.title:
        solution.title = (Prose(problem.title, title=True),)
    if problem.text:
        solution.question.insert(0, (Prose(problem.text),))
    return solution


def unmet(problem: Candidate, solution: Solution) -> Iterator[str]:
    """Each `expect` that fails, with both values."""
    for name, expected in problem.expect.items():
        value = solution.values.get(name)
        if value is None:
            found = "it is undefined" if name in solution.undefined else "this problem does not work it out"
            met = expected.value is None and name in solution.undefined
        else:
            near = value if expected.places is None else round_to(value, expected.places).value
            exact = readable(value)
            rough = f"about {significant(value, max(6, len(expected.text))).text}"
            found = "it is " + (rough if not exact else f"{exact.text}, {rough}" if "/" in exact.text else exact.text)
            met = near == expected.value
        if not met:
            yield f"expected {name} = {expected.text}, but {found}"
    for number, (model, own) in enumerate(zip(getattr(problem, "models", []), solution.models, strict=True), 1):
        yield from (f"model {number}: {failure}" for failure in unmet(model, own))
