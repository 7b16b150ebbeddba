"""The errors that users are meant to see, as one line and never as a traceback."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class UserError(ValueError):
    """Something the user can put right; the message says what."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [f"{type(self).__name__}: {self}"]


class InputError(UserError):
    """Bad input. Each argument is one fault, with its place and cause."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class Undefined(UserError):
    """A value that does not exist, with the reason."""


@contextmanager
def at(place: object) -> Iterator[None]:
    """Put `place` in front of each fault raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(*(f"{place}: {fault}" for fault in error.args)) from None


def each(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map over all the items before failing, so that every fault is reported at once."""
    results: list[Result] = []
    faults: list[str] = []
    for item in items:
        try:
            results.append(function(item))
        except InputError as error:
            faults.extend(error.args)
    if faults:
        raise InputError(*dict.fromkeys(faults))
    return results


def suggestion(word: str, known: Iterable[str]) -> str:
    """A tail for a message about a misspelt word; empty if nothing is close."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word[:80].casefold(), by_folded, n=1, cutoff=0.55)
    return f"; did you mean {by_folded[close[0]]}?" if close else ""


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:37] + "...")
