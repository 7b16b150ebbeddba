"""Each feature, its sizes, and how each interface and peer is asked to do it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import inputs


@dataclass(frozen=True)
class Job:
    """`{size}` and whatever `prepare` returns are filled in. With no `pytest`, that runs the `python` as a test."""

    name: str
    unit: str
    sizes: tuple[int, ...]
    prepare: Callable = lambda dice, size: None
    command: str = ""
    python: str = ""
    pytest: str = ""
    peers: dict[str, int] = field(default_factory=dict)  # with the largest size at which each is run


KEY_PEERS = {"sympy_and_jinja": 2000, "handcalcs": 200}
FEATURES = [f"x{k}" for k in range(10)]


def key(name, unit, sizes, prepare, form, figures=True, peers=None):
    variants = unit == "variants"
    command = f"key worksheet.toml -o out --format {form}" + " --variants {size}" * variants
    options = f"formats=['{form}'], figures={figures}, parallel=True" + ", variants={size}" * variants
    python = f"assert r2sym.key('worksheet.toml', out='out', {options}).files"
    return Job(name, unit, sizes, prepare, command + " --no-figures" * (not figures), python, peers=peers or {})


JOBS = [
    Job("help", "", (1,), command="--help"),
    Job(
        "solve",
        "points",
        (4, 40),
        inputs.one_problem,
        "solve --y {y} --yhat {yhat} --p 1 --format md",
        "print(r2sym.solve(y=[{y}], yhat=[{yhat}], p=1).render('md'))",
        peers=KEY_PEERS,
    ),
    key("key, Markdown", "problems", (10, 100), inputs.worksheet, "md", figures=False, peers=KEY_PEERS),
    key("key, LaTeX with figures", "problems", (10, 100), inputs.worksheet, "tex"),
    key("key, HTML with figures", "problems", (10, 100), inputs.worksheet, "html"),
    key("class, Markdown", "variants", (200, 2000), inputs.class_set, "md", figures=False, peers=KEY_PEERS),
    key("class, Markdown with figures", "variants", (20, 200), inputs.class_set, "md"),
    key("class, PDF with figures", "variants", (30, 300), inputs.class_set, "pdf"),
    key("class, Moodle with figures", "variants", (30, 300), inputs.class_set, "moodle"),
    key("class, cards", "variants", (30, 300), inputs.class_set, "cards"),
    Job(
        "fit, 10 features",
        "rows",
        (1000, 10_000, 100_000, 1_000_000),
        inputs.table,
        "solve table.csv --y y --x " + " --x ".join(FEATURES),
        f"print(r2sym.solve('table.csv', y='y', x={FEATURES}))",
        peers={"statsmodels": 1_000_000},
    ),
    Job(
        "claims",
        "claims",
        (16, 160),
        inputs.claims,
        "verify claims.toml",
        "assert not any(finding.status() for finding in r2sym.verify('claims.toml'))",
        "claims.toml",
        peers={"plain_sympy": 160},
    ),
    Job(
        "notes",
        "examples",
        (20, 200),
        inputs.note,
        "verify note.md",
        "assert not any(finding.status() for finding in r2sym.verify('note.md'))",
        "note.md",
    ),
    Job("explain", "", (1,), command="explain ss-split", python="print(r2sym.explain('ss-split'))"),
    Job("REPL", "moves", (0, 10, 100), inputs.session, "repl < session.py", "exec(open('session.py').read(), public)"),
    Job("assert_implements", "functions", (2, 20), inputs.functions, pytest="test_functions.py"),
]
