"""The `r2sym` command. Each subcommand imports what it needs, and calls the Python API."""

import gc
import json
import os
import re
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import App, CycloptsError, Parameter

from r2sym.errors import InputError, UserError
from r2sym.memory import seldom_collected

Model = Literal["any", "ols", "simple", "origin"]
Text = Annotated[str | None, Parameter(allow_leading_hyphen=True)]
Texts = Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)]
BAD_INPUT = 2


def _version() -> str:
    from importlib.metadata import version

    return version("r2sym")


app = App(
    name="r2sym",
    help="Derive and verify the formulas of R² and adjusted R², and write worked solutions.",
    help_epilogue="Exit status: 0 all is well; 1 something is false, vacuous or stale; 2 bad input; 3 undecided.",
    help_format="plaintext",
    version=_version,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)


def _values(text: str, from_file: bool) -> str | list[str]:
    """A column's name, or numbers parted by commas, semicolons or spaces."""
    if from_file:
        return text
    body = text.strip().strip("[]()").strip().rstrip(",;")
    if ";" not in body and re.search(r"\d,\d", body) and re.search(r"\d,?\s+[-+\d]", body):
        raise InputError(f"{text!r} can be read two ways; part the values in one way, with decimal points")
    if ";" not in body and re.search(r"(?<!\d\.)\b\d{1,3},0\d\d(?![\d])", body):
        raise InputError(f"{text!r} seems to have thousands separators; leave them out")
    return [item.strip() for item in re.split(r";" if ";" in body else r"\s*,\s*|\s+", body)] if body else []


def _model(text: str, from_file: bool) -> dict[str, Any]:
    """`r2=0.9,p=2`, or `x=TV,x=Radio`."""
    fields: dict[str, Any] = {}
    for part in re.split(r",\s*(?=[\w-]+\s*=)", text):
        name, equals, value = (piece.strip() for piece in part.partition("="))
        if not equals:
            raise InputError(f"--model {text!r} should be like r2=0.9,p=2 or x=TV,x=Radio")
        if name == "x":
            fields.setdefault("x", []).append(_values(value, from_file))
        else:
            fields[name] = (
                _values(value, from_file)
                if name == "yhat"
                else int(value)
                if name == "degree" and value.isdecimal()
                else value
            )
    return fields


@app.command(sort_key=1)
def solve(
    data: Annotated[str | None, Parameter(allow_leading_hyphen=False)] = None,
    /,
    *,
    y: Text = None,
    yhat: Text = None,
    x: Texts = None,
    degree: int | None = None,
    no_intercept: bool = False,
    r2: Annotated[Text, Parameter(name="--r2")] = None,
    ss_res: Text = None,
    ss_tot: Text = None,
    r: Text = None,
    n: Text = None,
    p: Text = None,
    model: Texts = None,
    unit: Text = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    format: Literal["text", "md", "tex", "json"] = "text",
    digits: int | None = None,
) -> int:
    """Work one problem, step by step.

    r2sym solve --y 10,20,30,40 --yhat 12,18,33,37 --p 1
    r2sym solve sales.csv --y Sales --x TV --x Radio
    r2sym solve --r2 0.99 --n 50 --p 48

    Args:
        data: A table (CSV, TSV, xlsx, ods; - is standard input). With it, --y, --yhat and --x name columns.
        y: The observed values.
        yhat: The predictions to judge.
        x: A feature to fit by least squares. Repeat it for several.
        degree: Fit the powers of each feature up to this one.
        no_intercept: Fit through the origin.
        r2: Start from this R².
        ss_res: Start from this residual sum of squares, with --ss-tot.
        ss_tot: The total sum of squares.
        r: Start from this correlation.
        n: The number of observations.
        p: The number of features, not counting the intercept.
        model: A model to compare, as r2=0.9,p=2 or x=TV,x=Radio. Repeat it for each.
        unit: The unit of the observed values.
        sheet: The sheet of a workbook, by name or number.
        decimal: The table's decimal mark, where 1,234 is ambiguous.
        format: What to print.
        digits: Decimal places in a rounded result; 3 if not given.
    """
    from r2sym.api.solutions import solved

    filed = data is not None
    options: dict[str, Any] = {"data": data, "degree": degree, "no_intercept": no_intercept or None, "digits": digits}
    options |= {"r2": r2, "ss_res": ss_res, "ss_tot": ss_tot, "r": r, "n": n, "p": p}
    options |= {"unit": unit, "sheet": sheet, "decimal": decimal}
    options |= {key: _values(text, filed) for key, text in (("y", y), ("yhat", yhat)) if text is not None}
    options |= {
        "x": [_values(text, filed) for text in x] if x else None,
        "models": [_model(m, filed) for m in model] if model else None,
    }
    solution = solved(options, lambda key: "--" + {"models": "model"}.get(key, key).replace("_", "-"))
    print(solution.json() if format == "json" else solution.render(format))
    return 0


@app.command(sort_key=2)
def key(
    *files: Path,
    out: Annotated[Path, Parameter(name=["--out", "-o"])],
    format: list[Literal["md", "tex", "html", "pdf", "moodle", "cards"]] | None = None,
    variants: int | None = None,
    seed: int = 1,
    no_figures: bool = False,
    check: bool = False,
    templates: Path | None = None,
    digits: int | None = None,
    decimal_comma: bool = False,
    notation: Literal["SS_res", "SSE", "RSS"] | None = None,
    features: Literal["p", "k"] | None = None,
    paper: Literal["a4", "letter"] | None = None,
    dialect: Literal["dollars", "github"] | None = None,
) -> int:
    """Write a worksheet's student sheet and answer key, or a claims file's report.

    r2sym key week6.toml -o out
    r2sym key week6.toml -o out --variants 30 --format pdf

    Args:
        files: Worksheets and claims files.
        out: The folder to write to.
        format: Repeat it for several; md and tex if not given.
        variants: How many different sheets to draw.
        seed: Another seed gives another class set.
        no_figures: Leave the figures out.
        check: Write nothing; exit 1 if the folder is not up to date.
        templates: A folder of templates that override the built-in ones of the same name.
        digits: Decimal places in a rounded result.
        decimal_comma: Print 0,948.
        notation: SS_tot and SS_res, SST and SSE, or TSS and RSS.
        features: The letter for the number of features.
        paper: The size of PDF and LaTeX pages.
        dialect: How Markdown marks maths: dollars suits pandoc, Obsidian and Jupyter.
    """
    from r2sym.api.keys import key

    style: dict[str, Any] = {"digits": digits, "decimal_comma": decimal_comma or None, "notation": notation}
    style |= {"features": features, "paper": paper, "dialect": dialect}
    options: dict[str, Any] = {"variants": variants, "seed": seed, "figures": not no_figures, "templates": templates}
    options |= {name: value for name, value in style.items() if value is not None}
    result = key(*files, out=out, formats=format or ("md", "tex"), check=check, parallel=True, **options)
    for message in (*result.failures, *result.notices):
        print(message, file=sys.stderr)
    pages = [file for file in result.files if file.parent == out]
    print(*pages if len(pages) <= 12 else [f"{len(pages)} files in {out}"], sep="\n", end="\n" * bool(pages))
    return result.status


@app.command(sort_key=3)
def prove(
    claim: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    model: Model = "any",
    given: Texts = None,
    as_json: Annotated[bool, Parameter(name="--json")] = False,
) -> int:
    """Decide a claim for every n and p, or find a counterexample.

    r2sym prove "R2 = r^2" --model simple
    r2sym prove "limit(R2_adj, p, n - 1) = -oo" --given "R2 < 1"

    Args:
        claim: One relation, in plain text or LaTeX.
        model: The predictions: arbitrary, least squares with an intercept, a line, or a line through the origin.
        given: A relation to assume. Repeat it for several.
        as_json: Print the verdict as JSON.
    """
    from r2sym.api.proofs import prove

    proof = prove(claim, model, given)
    finding = proof.finding(claim)
    print(json.dumps(finding.as_json()) if as_json else proof.render())
    return finding.status()


def _annotation(level: str, file: str, line: int, message: str) -> str:
    def escaped(text: str, special: str) -> str:
        return re.sub(f"[%\r\n{special}]", lambda m: f"%{ord(m[0]):02X}", text)

    return f"::{level} file={escaped(file, ':,')},line={line},title=r2sym::{escaped(message, '')}"


@app.command(sort_key=4)
def verify(
    *paths: Path,
    model: Model | None = None,
    strict: bool = False,
    verbose: bool = False,
    as_json: Annotated[bool, Parameter(name="--json")] = False,
) -> int:
    """Check claims files, and the maths in Markdown, LaTeX and notebooks.

    r2sym verify notes/ claims.toml

    Args:
        paths: Files (.toml, .md, .tex, .ipynb) and folders.
        model: The model for claims and notes that declare none.
        strict: Also fail on a step that is conditional, unknown or unchecked.
        verbose: List every verdict, not only the failures.
        as_json: Print every verdict as JSON.
    """
    from textwrap import indent

    from r2sym.api import checking
    from r2sym.proof.findings import exit_status
    from r2sym.render.escapes import clean

    if not paths:
        raise InputError("give a file or a folder to check")
    findings = checking.verify(*paths, model=model)
    if as_json:
        print(json.dumps([finding.as_json() for finding in findings], indent=1))
        return exit_status(findings, strict)
    for finding in findings:
        failing, headline = finding.status(strict), clean(checking.headline(finding))
        if failing or verbose or finding.verdict in ("conditional", "unknown"):
            print(f"{finding.file}:{finding.line}: {headline}")
        if details := checking.details(finding) if failing else "":
            print(indent(details, "    "), end="\n\n")
        if failing and os.environ.get("GITHUB_ACTIONS") == "true":
            print(_annotation("error", finding.file, finding.line, f"{headline}\n{details}".strip()))
    print(checking.tally(findings, strict))
    return exit_status(findings, strict)


@app.command(sort_key=5)
def explain(name: str | None = None, /, *, format: Literal["text", "md", "tex"] = "text") -> int:
    """Print a checked derivation from the catalogue, or list them.

    Args:
        name: A derivation, or a quantity such as R2_adj to list those about it.
        format: What to print.
    """
    from r2sym.api.derivations import explain

    print(explain(name).render(format))
    return 0


@app.command(sort_key=6)
def init(folder: Path = Path(), /) -> int:
    """Write a starter worksheet and claims file.

    Args:
        folder: Where to put them.
    """
    from importlib.resources import files

    from r2sym.files import save_new

    targets = [folder / "worksheet.toml", folder / "claims.toml"]
    if taken := [target for target in targets if target.exists()]:
        raise InputError(*(f"{target} is already there; choose another folder" for target in taken))
    for target in targets:
        save_new(target, files("r2sym.render.templates").joinpath(f"starter-{target.name}").read_bytes())
        print(target)
    print(f"Next: r2sym key {targets[0]} -o {folder / 'out'}, and r2sym verify {targets[1]}", file=sys.stderr)
    return 0


@app.command(sort_key=7)
def repl() -> int:
    """Explore in a Python console with everything imported."""
    from r2sym.api.repl import run

    return run()


@seldom_collected()
def main() -> None:
    from r2sym.terminal import survive_any_encoding

    survive_any_encoding()
    try:
        status = app(sys.argv[1:], exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (UserError, CycloptsError) as error:
        print(
            *(f"error: {fault}" for fault in (error.args if isinstance(error, InputError) else [error])),
            sep="\n",
            file=sys.stderr,
        )
        status = BAD_INPUT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or flushing at exit would fail again
        status = 141
    except KeyboardInterrupt:
        status = 130
    gc.freeze()  # spares a last pass over every object
    sys.exit(status)
