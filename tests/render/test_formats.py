import base64
import csv
import html
import json
import os
import re
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from pypdf import PdfReader

from r2sym import InputError, key, verify
from r2sym.render.maths import COMMANDS, vetted
from support import ROOT, needs, write

LESSON = ROOT / "derivations/lesson.toml"
HOSTILE = [
    "=1+1 50% & a_b #1 $5 <b>x</b>",
    r"\input{secret} ~^|",
    '#read("secret") @ref',
    "{{ 7+7 }} << 7+7 >> <% if %>",
    "]]> <script>alert(1)</script>",
    "{1:NUMERICAL:=5} {#1} ::: [a](http://a.test)",
    r"$\input{secret}$ Müller",
]
WIDE = """
[[problem]]
y = [123456.789, -98765.4321, 5555.5, 1e-9, 77777.77, 1e20, 3, 4, 5, 6, 7, 8]
yhat = [123450.123, -98760.987, 5000, 2, 70000.07, 1e20, 1, 2, 3, 4, 5, 6]
p = 3
title = "Ελλάδα 東京 ế ≤ ŷ x̄ 🙂 $α ≤ é$"
text = "%s\\n\\n- a\\n  1. b\\n\\n| h | k |\\n|---|---|\\n| $|x|$ | 2 |\\n\\n```\\n\\\\end{verbatim}\\n```"
[[problem]]
x = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13]
y = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]
degree = 9
""" % ("long" * 60)


def hostile_worksheet():
    problems = []
    for number, text in enumerate(map(json.dumps, HOSTILE)):
        with open(f"{number}.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([["y", json.loads(text)], [1, 1], [2, 3], [5, 4]])
        problems.append(
            f'[[problem]]\ntitle = {text}\ntext = {text}\nunit = {text}\ndata = "{number}.csv"\ny = "y"\nx = [{text}]'
        )
    return write("w.toml", f"title = {json.dumps(HOSTILE[0])}\n" + "\n".join(problems))


def squeezed(text):
    return re.sub(r"[\s\u200b]", "", text).replace("”", '"')


def visible(markup):
    assert not re.search("<script|<b>|<a ", markup)
    return squeezed(html.unescape(re.sub("<[^>]*>", "", markup)))


def pdf_text(path):
    return squeezed("".join(page.extract_text() for page in PdfReader(path).pages))


def compiled(source):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", source.name]
    run = subprocess.run(command, cwd=source.parent, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1500:]
    assert r"Overfull \hbox" not in run.stdout
    return source.with_suffix(".pdf")


READERS = {
    "md": lambda: visible(MarkdownIt("commonmark").enable("table").render(Path("w-key.md").read_text("utf-8"))),
    "cards": lambda: visible(MarkdownIt("commonmark").render(Path("w-cards.md").read_text("utf-8"))),
    "html": lambda: visible(Path("w-key.html").read_text("utf-8")),
    "pdf": lambda: pdf_text("w-key.pdf"),
    "tex": lambda: pdf_text(compiled(Path("w-key.tex"))),
    "moodle": lambda: visible(
        "".join(t.text for t in ElementTree.parse("w-moodle.xml").iterfind(".//questiontext/text"))
    ),
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=[needs("pdflatex")] * (name == "tex")) for name in READERS])
def test_text_stays_text(name):
    write("secret", "LEAKED"), write("secret.tex", "LEAKED")
    key(hostile_worksheet(), out=".", formats=[name])
    shown = READERS[name]()
    assert "LEAKED" not in shown
    assert [text for text in HOSTILE if shown.count(squeezed(text)) < 3] == []


def test_text_opens_no_formula_field_or_card():
    key(hostile_worksheet(), out=".", formats=["moodle", "cards"], variants=1, figures=False)
    with open("w-answers.csv", encoding="utf-8-sig", newline="") as file:
        assert {row["title"] for row in csv.DictReader(file)} == {"'" + HOSTILE[0], *HOSTILE[1:]}
    for text in ElementTree.parse("w-moodle.xml").iterfind(".//questiontext/text"):
        assert len(re.findall(r"\{\d*:[A-Z]+", text.text)) == 6
        assert "{#" not in text.text
    assert {line.count(":::") for line in Path("w-cards.md").read_text("utf-8").split("\n")} == {0, 1}


@pytest.mark.parametrize(
    "tex", [r"\input{x}", r"^^5cinput", "a % b", "a & b", r"\frac{a}", "}{", r"a \\ b", r"\text{\alpha}"]
)
def test_only_listed_and_valid_maths_reaches_tex(tex):
    assert vetted(tex) is None


@needs("pdflatex")
def test_latex_compiles_with_no_overfull_line():
    drawn = "".join(f'[[problem]]\ndraw = {{ cell = "{cell}" }}\n' for cell in [*"ABCDEFGHZ", "fit"])
    commands = " ".join(f"${vetted(tex)}$" for name in sorted(COMMANDS) if vetted(tex := f"a \\{name} {{b}}{{c}}"))
    key(write("wide one.toml", f"text = '{commands}'\n{WIDE}{drawn}"), out=".", formats=["tex"], decimal_comma=True)
    shutil.copytree(ROOT / "reports", "reports")
    sources = sorted(Path().rglob("*.tex"))
    assert len(sources) >= 9
    for source in sources:
        compiled(source)


def test_every_listed_command_can_be_typeset():
    maths = [tex for name in sorted(COMMANDS) if vetted(tex := f"a \\{name} {{b}}{{c}}")]
    maths += [
        r"\left( \sqrt[3]{x} \right.",
        r"\begin{cases} a & b \\ c & d \end{cases}",
        r"x^{} _{}",
        r"\sum_{i}^{n} {}",
    ]
    assert len(maths) >= len(COMMANDS)
    key(write("w.toml", f"text = '{' '.join(f'${tex}$' for tex in maths)}'\n{WIDE}"), out=".", formats=["pdf"])
    text = pdf_text("w-key.pdf")
    assert "𝑎𝛼𝑏𝑐" in text
    assert [tex for tex in maths if squeezed(tex) in text] == []


def test_a_sheet_gives_nothing_away():
    key(LESSON, out=".", formats=["md"])
    sheet, answers = (Path(f"lesson-{kind}.md").read_text("utf-8") for kind in ("sheet", "key"))
    secrets = ["0.948", "45.375", "0.8575", "0.51", "0.955", "0.64", "![", "Cell", "perfect"]
    assert [secret for secret in secrets if secret in sheet or secret not in answers] == []


@pytest.mark.parametrize(
    ("style", "sign"),
    [
        ({"notation": "SSE", "features": "k"}, r"\mathrm{SST}"),
        ({"notation": "RSS", "dialect": "github"}, "```math"),
        ({"decimal_comma": True, "digits": 5}, "8333{,}33333"),
    ],
)
def test_nothing_is_false_in_any_notation(style, sign):
    key(LESSON, write("wide.toml", WIDE), out="out", figures=False, **style)
    assert sign in Path("out/lesson-key.md").read_text("utf-8")
    verdicts = [finding.verdict for finding in verify("out")]
    assert "refuted" not in verdicts
    assert verdicts.count("holds") > 100


def test_a_class_in_pdf():
    key(
        write("w.toml", '[[problem]]\ndraw = { cell = "B" }'),
        out=".",
        formats=["pdf"],
        variants=3,
        seed=9,
        paper="letter",
    )
    pages = PdfReader("w-all-sheets.pdf").pages
    assert [f"Variant {k}, seed 9" in page.extract_text() for k, page in enumerate(pages, 1)] == [True] * 3
    assert (pages[0].mediabox.width, pages[0].mediabox.height) == (612, 792)
    assert "Name:" in pdf_text("w-002-sheet.pdf")
    assert "Step1" in pdf_text("w-002-key.pdf")


def test_moodle_and_the_marking_table_accept_the_keys_rounding_and_know_the_mistakes():
    write("w.toml", "[[problem]]\ny = [4, 8, 13]\nyhat = [5, 7, 11]\np = 1")
    key("w.toml", out=".", formats=["moodle"], variants=2)
    category, question = ElementTree.parse("w-moodle.xml").getroot()
    assert (category.get("type"), question.get("type")) == ("category", "cloze")
    fields = re.findall(r"\{1:NUMERICAL:(.*?)\}", question.findtext("questiontext/text"))
    options = [
        re.fullmatch(r"(=|%0%)(-?[\d.]+):([\d.]+)(?:#([^~}#]+))?", part).groups() for part in fields[3].split("~")
    ]
    r2 = 1 - Fraction(6) / Fraction(122, 3)
    assert options[0][:2] == ("=", "0.852")
    assert abs(Fraction(options[0][1]) - r2) < Fraction(options[0][2]) < Fraction(1, 1000)
    assert any(value == "0.148" and "forgot" in feedback for _, value, _, feedback in options[1:])
    file = question.find("generalfeedback/file")
    assert base64.b64decode(file.text).startswith(b"\x89PNG")
    assert f"@@PLUGINFILE@@/{file.get('name')}" in question.findtext("generalfeedback/text")
    with open("w-answers.csv", encoding="utf-8-sig", newline="") as table:
        rows = [row for row in csv.DictReader(table) if row["quantity"] == "R2"]
    assert [(row["variant"], row["answer"], Fraction(row["exact"])) for row in rows] == [(k, "0.852", r2) for k in "12"]


def test_a_mistake_that_gives_the_right_answer_is_left_out():
    key(write("w.toml", "[[problem]]\nss_res = 1\nss_tot = 2"), out=".", formats=["md"], figures=False)
    text = Path("w-key.md").read_text("utf-8")
    assert "upside down" in text
    assert "forgot" not in text


def test_a_figure_does_not_depend_on_the_one_drawn_before():
    second = "[[problem]]\ny = [1, 2, 4]\nyhat = [1, 3, 3]\n"
    key(
        write("a.toml", "[[problem]]\ny = [-500, 0, 900, 7]\nyhat = [1, 2, 800, 9]\n" + second),
        out=".",
        formats=["tex"],
    )
    key(write("c.toml", "[[problem]]\ny = [0.1, 0.2]\nyhat = [0.1, 0.15]\n" + second), out=".", formats=["tex"])
    first, again = ({path.read_bytes() for path in Path(f"{stem}-figures").iterdir()} for stem in "ac")
    assert len(first & again) == 1


def test_a_folder_of_templates_overrides_ours():
    original = (ROOT / "r2sym/render/templates/pages.j2").read_text("utf-8")
    write("mine/pages.j2", original.replace("Likely wrong answers", "Watch for"))
    key(LESSON, out=".", formats=["md"], figures=False, templates="mine")
    assert "Watch for" in Path("lesson-key.md").read_text("utf-8")
    write("broken/md.j2", "\n<% if %>")
    with pytest.raises(InputError, match=r"md\.j2:2"):
        key(LESSON, out=".", formats=["md"], templates="broken")


@needs("chromium")
def test_html_works_offline_in_a_browser():
    if not os.environ.get("R2SYM_CI"):
        pytest.importorskip("playwright")
    from playwright.sync_api import sync_playwright

    key(LESSON, out=".", formats=["html"])
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page(offline=True)
        page.goto(Path("lesson-key.html").resolve().as_uri())
        step = page.get_by_text("Step 1. Find the mean").first
        assert not step.is_visible()
        page.get_by_text("Worked solution").first.click()
        assert step.is_visible()
        top, bottom = (part.bounding_box() for part in page.locator("details mfrac").first.locator("> *").all())
        assert top["y"] < bottom["y"]
        assert page.evaluate("[...document.images].filter(i => i.alt && i.naturalWidth).length") == 9
        page.emulate_media(media="print")
        assert page.get_by_text("Step 1. Square the correlation").is_visible()
