"""Working as data: prose with maths in it, and steps. Every format prints these same objects."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from r2sym.algebra.printers import Maths
from r2sym.algebra.quantities import read
from r2sym.algebra.tree import Chain, Relation


@dataclass(frozen=True)
class Prose:
    """A user's Markdown, with `$maths$`. A title has the maths and no other markup."""

    markdown: str
    title: bool = False


Inline = str | Maths | Prose  # a str is literal text
Text = tuple[Inline, ...]


@dataclass(frozen=True)
class Line:
    """Displayed maths, with the unit of its last value."""

    chain: Chain
    unit: str = ""
    unit_power: int = 1
    marks: tuple[str, ...] = ()  # a number for each link, which then has a row to itself


@dataclass(frozen=True)
class Table:
    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]


Block = Line | Table | Text


@dataclass(frozen=True)
class Step:
    title: Text
    blocks: tuple[Block, ...] = ()
    why: Text = ()
    cites: str = ""  # the name of a derivation in the catalogue


@cache
def _template(template: str) -> Text:
    pieces = re.split(r"(\$[^$]+\$|\{\w+\})", template)
    return tuple(read(piece[1:-1]) if piece[0] == "$" else piece for piece in pieces if piece)


def say(template: str, **values: Inline | Text | int) -> Text:
    """Our own prose. `$R2 <= 1$` is maths in the claim language, and `{name}` takes a value."""
    text: list[Inline] = []
    for piece in _template(template):
        value = values[piece[1:-1]] if isinstance(piece, str) and piece[0] == "{" else piece
        text += value if isinstance(value, tuple) else [str(value) if isinstance(value, int) else value]
    return tuple(text)


def listed(items: Iterable[Inline | Text], last: str = " and ", joint: str = ", ") -> Text:
    """A, B and C."""
    parts = [item if isinstance(item, tuple) else (item,) for item in items]
    joints = [*[joint] * (len(parts) - 2), last] if len(parts) > 1 else []
    return tuple(piece for part, after in zip(parts, [*joints, ""], strict=False) for piece in (*part, after) if piece)


def line_of(relation: Relation) -> Line:
    return Line(Chain(relation.left, ((relation.op, relation.right),)))
