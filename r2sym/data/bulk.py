"""The sums of a long table through NumPy, still exactly: each number is cut into limbs that cannot overflow."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

import numpy
from numpy.typing import NDArray

from r2sym.data.sums import INTERCEPT, Data, Term

LIMB = 6  # digits; a product of two limbs can be added nine million times within 64 bits


def _limbs(cells: Sequence[str]) -> tuple[NDArray[numpy.int64], int]:
    """A row for each limb of these plain decimals, the lowest first, and their decimal places."""
    chars = numpy.frombuffer(("|".join(cells) + "|").encode(), numpy.uint8)
    ends, dots = numpy.flatnonzero(chars == ord("|")), numpy.flatnonzero(chars == ord("."))
    starts, points = numpy.r_[0, ends[:-1] + 1], ends.copy()
    points[ends.searchsorted(dots)] = dots
    negative = chars[starts] == ord("-")
    starts += negative
    places = max(0, int((ends - points).max()) - 1)
    offsets = [*range(places, 0, -1), *range(-1, -int((points - starts).max()) - 1, -1)]
    limbs = numpy.zeros((len(offsets) // LIMB + 1, len(cells)), numpy.int64)
    for power, offset in enumerate(offsets):
        at = points + offset
        digits = (chars.take(at, mode="clip") - ord("0")) * ((starts <= at) & (at < ends))
        limbs[power // LIMB] += digits.astype(numpy.int64) * 10 ** (power % LIMB)
    return numpy.where(negative, -limbs, limbs), places


def add_in_bulk(data: Data, columns: Sequence[Sequence[str]]) -> None:
    """As `Data.add`, for data with no powers."""
    cut = {INTERCEPT: (numpy.ones((1, len(columns[0])), numpy.int64), 0)}
    cut |= {Term(k): _limbs(column) for k, column in enumerate(columns)}
    stacked = numpy.vstack([limbs for limbs, _ in cut.values()])
    products = (stacked @ stacked.T).tolist()
    first = dict(zip(cut, accumulate((len(limbs) for limbs, _ in cut.values()), initial=0), strict=False))

    def total(left: Term, right: Term) -> Fraction:
        (a, a_places), (b, b_places) = cut[left], cut[right]
        pairs = ((i, j) for i in range(len(a)) for j in range(len(b)))
        whole = sum(products[first[left] + i][first[right] + j] * 10 ** (LIMB * (i + j)) for i, j in pairs)
        return Fraction(whole, 10 ** (a_places + b_places))

    data.record(len(columns[0]), total, lambda i: tuple(Fraction(column[i]) for column in columns))
