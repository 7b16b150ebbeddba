"""Derive and verify the formulas of R² and adjusted R², and write worked solutions.

Quantities, as SymPy objects:  R2, R2_adj, rent, F, r, SS_tot, SS_res, SS_reg, MSE, Sxx, Sxy, Syy, b0, b1,
                               ybar, xbar, n, p, and the vectors y, yhat, x, e
Worked solutions:              solve, key
Proofs:                        prove, limit, verify, explain, derive
Moves:                         unfold, write_out, in_terms_of, rearrange, plot

>>> from r2sym import R2, R2_adj, SS_tot, n, p, prove, r, rent, y
>>> R2_adj.at(n=10, p=2)
9*R2/7 - 2/7
>>> prove(R2_adj <= R2).verdict
'proved'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from r2sym.api.checking import verify
    from r2sym.api.derivations import derive, explain
    from r2sym.api.keys import key
    from r2sym.api.moves import in_terms_of, unfold, write_out
    from r2sym.api.plots import plot
    from r2sym.api.proofs import limit, prove
    from r2sym.api.rearranging import rearrange
    from r2sym.api.solutions import solve
    from r2sym.errors import InputError, Undefined

_HOMES = {
    "api.checking": ("verify",),
    "api.derivations": ("derive", "explain"),
    "api.keys": ("key",),
    "api.moves": ("in_terms_of", "unfold", "write_out"),
    "api.plots": ("plot",),
    "api.proofs": ("limit", "prove"),
    "api.rearranging": ("rearrange",),
    "api.solutions": ("solve",),
    "errors": ("InputError", "Undefined"),
}
__all__ = [  # noqa: RUF022 - grouped by kind
    "solve", "key", "prove", "limit", "verify", "explain", "derive",
    "unfold", "write_out", "in_terms_of", "rearrange", "plot", "InputError", "Undefined",
    "R2", "R2_adj", "rent", "F", "r", "SS_tot", "SS_res", "SS_reg", "MSE", "Sxx", "Sxy", "Syy", "b0", "b1",
    "ybar", "xbar", "n", "p", "y", "yhat", "x", "e",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """Each name is loaded on first use, so that `--help` and the pytest plugin never wait for SymPy."""
    if name not in __all__:
        raise AttributeError(f"module 'r2sym' has no attribute {name!r}")
    home = next((module for module, names in _HOMES.items() if name in names), None)
    return getattr(import_module(f"r2sym.{home}"), name) if home else import_module("r2sym.api.symbols").symbol(name)


def __dir__() -> list[str]:
    return list(__all__)
