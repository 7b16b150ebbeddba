"""Habits of notation that only the whole step gives away, rewritten to what the grammar reads."""

import re

_MATRIX_NOTATION = re.compile(r"\\top|X\^|'|\btr(?:ace)?\b|\bE\b|\^\{-1\}|\bH\b|\\beta(?![\s}]*_)")
# Machine learning has m points, and time series T.
_OTHER_SIZE = re.compile(r"\\sum(?:\\limits)?_\{[it] ?= ?1\}\^\{?([mT])\b")
_F_IS_THE_FIT = re.compile(r"y_\{?i\}?\s*[-−]\s*f_|f_\{?i\}?\s*[-−]\s*\\(?:bar|overline)\s*\{?y")
_ARGUMENTS = re.compile(  # as in R²(y, ŷ) and RSS(b₀, b₁)
    r"(R\^\{?2\}?|(?:MSE|RSS|SS[ER])\}?)\s*"
    r"\(\s*(?:y\s*,\s*\\hat\s*\{?y\}?|(?:\\hat\s*\{?\\beta\}?_[01][\s,]*){2})\s*\)"
)
_BETA = r"(?:\\beta|β)_(?:([01])|\{([01])\})"


def has_matrices(statement: str) -> bool:
    return bool(_MATRIX_NOTATION.search(statement))


def respelt(side: str, statement: str, decimal_comma: bool) -> str:
    """One side of `statement`."""
    if (size := _OTHER_SIZE.search(statement)) and not re.search(r"\b[nN]\b", statement):
        side = re.sub(rf"(?<![\\A-Za-z]){size[1]}(?![A-Za-z])", "n", side)
    side = re.sub(r"(?<![\\A-Za-z_{])([xyŷ])i(?![A-Za-z])", r"\1_i", side)
    if _F_IS_THE_FIT.search(statement):  # elsewhere f may be a frequency
        side = re.sub(r"(?<![\\A-Za-z])f(?=_)", "ŷ", side)
    # A formula for β₁ in terms of the data means its estimate, unless that is written too.
    if re.match(_BETA + " =", statement) and not re.search(r"hat|\bb_|eps|\bE\b", statement):
        side = re.sub(_BETA, r" b_{\1\2}", side)
    # A bare comma is taken for part of a number only where it cannot be a list.
    comma = r"(?<=\d),(?=\d)" if decimal_comma else r"(?<=\d),(?=\d{3}(?!\d))"
    return re.sub(comma, "{,}", _ARGUMENTS.sub(r"\1", side))
