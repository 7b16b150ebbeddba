import json
from pathlib import Path

import pytest

from r2sym import InputError, key
from r2sym.render import documents
from support import ROOT, write


@pytest.fixture
def run():
    write("w.toml", '[[problem]]\ndraw = { cell = "B" }')
    return lambda **options: key("w.toml", **{"out": "out", "formats": ["md"], "figures": False} | options)


def contents():
    return {str(path.relative_to("out")): path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


def test_fewer_variants_leave_no_old_ones_and_nothing_else_is_deleted(run):
    run(variants=3, formats=["md", "tex"], figures=True)
    write("out/w-009-key.md", "mine"), write("out/w-003-key.md", "edited")
    result = run(variants=1)
    visible = {name: content for name, content in contents().items() if not name.startswith(".")}
    assert set(visible) == {"w-001-key.md", "w-001-sheet.md", "w-answers.csv", "w-009-key.md", "w-003-key.md.bak"}
    assert (visible["w-009-key.md"], visible["w-003-key.md.bak"], len(result.notices)) == (b"mine", b"edited", 1)


def test_a_file_in_the_way_is_kept(run):
    write("out/w-key.md", "mine")
    run()
    assert contents()["w-key.md.bak"] == b"mine"


def test_another_format_of_the_same_class_is_kept(run):
    run(variants=2, formats=["tex"]), run(variants=2)
    assert {"w-002-key.tex", "w-002-key.md"} <= set(contents())


def test_a_manifest_reaches_nothing_outside_its_folder(run):
    record = {"format": "md", "bytes": documents.fingerprint("precious"), "text": ""}
    write("out/.w.r2sym.json", json.dumps({"run": "", "files": {"../keep.md": record}}))
    keep = write("keep.md", "precious")
    run()
    assert keep.exists()


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError(28, "No space left on device")])
def test_an_interrupted_run_leaves_earlier_output_whole(run, monkeypatch, failure):
    def fail_at_the_fourth(*args, calls=iter(range(9))):  # noqa: B008
        if next(calls) == 3:
            raise failure
        return "new"

    run(variants=3)
    before = contents()
    monkeypatch.setattr(documents, "_embedded", fail_at_the_fourth)
    with pytest.raises((KeyboardInterrupt, InputError)):
        run(variants=3, seed=2)
    assert contents() == before


@pytest.mark.parametrize("name", ["md", "html", "pdf"])
def test_check_finds_what_is_stale_and_writes_nothing(run, name):
    options = {"formats": [name], "figures": True}
    assert run(check=True, **options).status == 1
    assert not Path("out").exists()
    run(**options)
    assert run(check=True, **options).failures == []
    assert run(check=True, seed=2, **options).status == 1
    write(f"out/w-key.{name}", "edited")
    assert run(check=True, **options).failures == [f"{Path('out/w-key.' + name)} is out of date"]


def test_the_committed_reports_are_fresh():
    sources = sorted((ROOT / "derivations").glob("*.toml"))
    assert key(*sources, out=ROOT / "reports", dialect="github", check=True).failures == []
