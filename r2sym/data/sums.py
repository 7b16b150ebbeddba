"""Columns reduced to exact sums in one pass, so that memory does not grow with the rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import lcm
from operator import mul
from typing import NamedTuple

MAX_KEPT = 1000  # rows kept for figures and tables; beyond it, an even sample
TAIL = 3

Row = tuple[Fraction, ...]


class Column(NamedTuple):
    """Whole numbers over one denominator: integers multiply many times faster than Fractions."""

    numerators: list[int]
    denominator: int

    @classmethod
    def of(cls, values: Sequence[Fraction]) -> "Column":
        common = lcm(*(value.denominator for value in values))
        return cls([value.numerator * (common // value.denominator) for value in values], common)

    def raised(self, power: int) -> "Column":
        return self if power == 1 else Column([v**power for v in self.numerators], self.denominator**power)


class Term(NamedTuple):
    """A power of a column. The 0th is the intercept."""

    column: int
    power: int = 1


INTERCEPT = Term(0, 0)


@dataclass
class Data:
    """Column 0 is y."""

    names: list[str]
    terms: list[Term]
    n: int = 0
    kept: list[Row] = field(default_factory=list)
    head: list[Row] = field(default_factory=list)
    tail: list[Row] = field(default_factory=list)
    source: str = ""  # the file, if any
    dropped: list[int] = field(default_factory=list)  # its rows with a gap
    _sums: dict[tuple[Term, Term], Fraction] = field(default_factory=dict)
    _stride: int = 1

    def total(self, left: Term, right: Term = INTERCEPT) -> Fraction:
        """The sum over all rows of one term times another."""
        return Fraction(self.n) if left == right == INTERCEPT else self._sums[max(left, right), min(left, right)]

    def label(self, term: Term) -> str:
        return self.names[term.column] + (f"^{term.power}" if term.power > 1 else "")

    def add(self, columns: Sequence[Column]) -> None:
        """Take in some more rows."""
        count = len(columns[0].numerators)
        powers = [(term, columns[term.column].raised(term.power)) for term in sorted(self.terms)]
        for index, (term, (values, scale)) in enumerate(powers):
            self._increase(term, INTERCEPT, sum(values), scale)
            for other, (others, other_scale) in powers[: index + 1]:
                self._increase(term, other, sum(map(mul, values, others)), scale * other_scale)

        def rows(indices: Iterable[int]) -> list[Row]:
            return [tuple(Fraction(values[i], scale) for values, scale in columns) for i in indices]

        while (self.n + count) / self._stride > MAX_KEPT:
            self.kept, self._stride = self.kept[::2], 2 * self._stride
        self.kept += rows(range(-self.n % self._stride, count, self._stride))
        self.head += rows(range(min(count, TAIL - len(self.head))))
        self.tail = [*self.tail, *rows(range(max(0, count - TAIL), count))][-TAIL:]
        self.n += count

    def _increase(self, left: Term, right: Term, amount: int, scale: int) -> None:
        self._sums[left, right] = self._sums.get((left, right), 0) + Fraction(amount, scale)
