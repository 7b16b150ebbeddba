"""A worked solution as data. Every format prints these same fields."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from r2sym.algebra.tree import Chain, Name, Number
from r2sym.algebra.working import Block, Step, Text, say

Points = tuple[float, ...]


@dataclass(frozen=True)
class Figure:
    """What to draw; equal figures are drawn once."""

    kind: str
    series: tuple[Points, ...]
    caption: Text
    alt: str
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Mistake:
    value: Number  # rounded as the answer is
    reveals: Text


@dataclass(frozen=True)
class Answer:
    """One thing that the question asks for."""

    quantity: Name
    value: Fraction | None  # None if undefined
    chain: Chain  # quantity = exact ≈ rounded
    rounded: Number | None = None
    tolerance: Fraction = Fraction(0)
    mistakes: tuple[Mistake, ...] = ()
    model: str = ""
    unit: str = ""

    @property
    def stated(self) -> Text:
        text = say("{name} is undefined", name=self.quantity) if self.value is None else (self.chain,)
        text += (f" {self.unit}",) if self.unit and self.value is not None else ()
        return (f"{self.model}: ", *text) if self.model else text


@dataclass
class Solution:
    title: Text
    question: list[Block]
    forecast: Text
    steps: list[Step]
    check: Step
    answers: list[Answer]
    values: dict[str, Fraction]  # by the quantity's name
    undefined: dict[str, str]  # likewise, with the reason
    digits: int
    meaning: Text = ()
    cell: str = ""  # A, B, C, D or Z
    themes: str = ""  # any of E, F, G and H
    make_figure: Callable[[], Figure | None] = lambda: None  # put off, since most output shows none
    totals: list[Block] = field(default_factory=list)  # for a sheet that cannot list every row
    models: list["Solution"] = field(default_factory=list)
    extra: dict[str, object] = field(default_factory=dict)

    @cached_property
    def figure(self) -> Figure | None:
        return self.make_figure()

    @property
    def asked(self) -> list[Name]:
        return list(dict.fromkeys(answer.quantity for answer in self.answers))

    @property
    def wrong_answers(self) -> list[Text]:
        template = "{value} for {name}{model}: {reveals}."
        return [
            say(template, value=m.value, name=a.quantity, model=a.model and f" of {a.model}", reveals=m.reveals)
            for a in self.answers
            for m in a.mistakes
        ]

    def exact(self) -> dict[str, object]:
        """The results under their JSON names."""
        keys = ["ybar", "SS_tot", "SS_res", "R2", "R2_adj"]
        results: dict[str, object] = {k: int(self.values[k]) if k in self.values else None for k in "np"}
        results |= {"cell": self.cell or None, **{key.lower(): self.values.get(key) for key in keys}}
        results |= self.extra
        results["undefined"] = {name.lower(): why for name, why in self.undefined.items() if name.lower() in results}
        return results | ({"models": [model.exact() for model in self.models]} if self.models else {})
