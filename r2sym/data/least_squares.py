"""The normal equations, solved exactly, so that rank needs no tolerance."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm

from r2sym.data.sums import INTERCEPT, Data, Row, Term

Y = Term(0)


@dataclass(frozen=True)
class Fit:
    terms: tuple[Term, ...]  # as asked for, the intercept first
    coefficients: dict[Term, Fraction]  # without the terms that earlier ones already span

    @property
    def redundant(self) -> list[Term]:
        return [term for term in self.terms if term not in self.coefficients]

    @property
    def has_intercept(self) -> bool:
        return INTERCEPT in self.terms

    @property
    def p(self) -> int:
        return len(self.coefficients) - self.has_intercept

    def predict(self, row: Row) -> Fraction:
        return sum((b * row[column] ** power for (column, power), b in self.coefficients.items()), Fraction(0))


def least_squares(data: Data, terms: Sequence[Term]) -> Fit:
    """Bareiss elimination. SymPy's DomainMatrix does the same, but importing it outlasts a 10,000-row fit."""
    rows = []
    for term in terms:
        sums = [data.total(term, other) for other in (*terms, Y)]
        scale = lcm(*(value.denominator for value in sums))
        rows.append([int(value * scale) for value in sums])

    pivots, last = [], 1
    for k, row in enumerate(rows):
        if row[k]:  # in a Gram matrix a zero pivot means that the whole row is zero
            pivots.append(k)
            for below in rows[k + 1 :]:
                below[k:] = [(row[k] * a - below[k] * b) // last for a, b in zip(below[k:], row[k:], strict=True)]
            last = row[k]
    scaled: dict[int, int] = {}  # each coefficient times the determinant, which is whole
    for k in reversed(pivots):
        scaled[k] = (last * rows[k][-1] - sum(rows[k][j] * value for j, value in scaled.items())) // rows[k][k]
    return Fit(tuple(terms), {terms[k]: Fraction(scaled[k], last) for k in pivots})
