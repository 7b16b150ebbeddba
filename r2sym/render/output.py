"""Putting files in a folder that is also the user's. A manifest there records which ones r2sym wrote."""

import json
import os
import re
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from r2sym.errors import InputError
from r2sym.render.documents import Document, Edition, fingerprint

Record = dict[str, str]  # a file's format, the fingerprint of its bytes, and that of its text


class Manifest:
    def __init__(self, folder: Path, edition: Edition) -> None:
        self.folder, self.edition, self.name = folder, edition, f".{edition.stem}.r2sym.json"
        self.run, self.files = "", dict[str, Record]()
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):  # then no file is known to be ours
            stored = json.loads((folder / self.name).read_bytes())
            files = {n: {key: r[key] for key in ("format", "bytes", "text")} for n, r in stored["files"].items()}
            inside = {name for name in files if not re.search(r"^[/\\]|^\w:|(?:^|[/\\])\.\.[/\\]", name)}
            self.run, self.files = stored["run"], {name: files[name] for name in files if name in inside}

    def untouched(self, name: str) -> bool:
        """Whether the file is as r2sym left it."""
        return name in self.files and self.files[name]["bytes"] == _fingerprint_of(self.folder / name)

    def leftovers(self) -> list[str]:
        """Files of an earlier run that this one replaces. Other formats of the same variants and seed stay."""
        names = {document.name for document in self.edition.documents}
        formats = {"csv", *(document.format for document in self.edition.documents)}
        old = (name for name, r in self.files.items() if self.run != self.edition.run or r["format"] in formats)
        return [name for name in old if name not in names and (self.folder / name).is_file()]


def _fingerprint_of(path: Path) -> str:
    """Git may change line ends."""
    return fingerprint(path.read_bytes().replace(b"\r\n", b"\n")) if path.is_file() else ""


def _source(document: Document) -> str:
    return fingerprint("".join(document.pages))


def stale(folder: Path, edition: Edition) -> Iterator[str]:
    """What a run would change. Figures are named by their content, since their bytes vary with matplotlib."""
    manifest = Manifest(folder, edition)
    for document in edition.documents:
        path, name = folder / document.name, document.name
        if not path.is_file():
            yield f"{path} is missing"
        elif document.text is not None:
            if _fingerprint_of(path) != fingerprint(document.text):
                yield f"{path} is out of date"
        elif document.pages and not (manifest.untouched(name) and manifest.files[name]["text"] == _source(document)):
            yield f"{path} is out of date"
    yield from (f"{folder / name} is left over from an earlier run" for name in manifest.leftovers())


@contextmanager
def _uninterrupted() -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _set_aside(path: Path) -> str:
    names = (path.with_name(f"{path.name}{f'.{k}' * (k > 1)}.bak") for k in count(1))
    backup = path.rename(next(name for name in names if not name.exists()))
    return f"{path} was edited, or is not from r2sym; it is kept as {backup.name}"


def write(folder: Path, editions: list[Edition], pool: Executor | None = None) -> list[str]:
    """Make every file first, then move them in, so that a failure leaves the folder as it was. Returns notices."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".r2sym-", dir=folder) as staging:
            staged = [(Manifest(folder, edition), _stage(Path(staging), folder, edition, pool)) for edition in editions]
            with _uninterrupted():
                return [notice for pair in staged for notice in _move_in(Path(staging), *pair)]
    except OSError as error:
        place = folder if ".r2sym-" in str(error.filename) else error.filename or folder
        raise InputError(f"{place}: cannot write here: {str(error.strerror).lower()}") from None


def _make_folders(root: Path, names: Iterable[str]) -> None:
    for folder in {name.rpartition("/")[0] for name in names}:
        (root / folder).mkdir(exist_ok=True)


def _stage(staging: Path, folder: Path, edition: Edition, pool: Executor | None) -> dict[str, Record]:
    records = {}
    _make_folders(staging, (document.name for document in edition.documents))
    for document, content in edition.contents(pool):
        target, path = folder / document.name, staging / document.name
        if target.is_dir() or target.parent.is_file():
            raise InputError(f"{target}: cannot write here: a file or folder of that name is in the way")
        path.write_bytes(content)
        digest = fingerprint(content.replace(b"\r\n", b"\n"))
        records[document.name] = {"format": document.format, "bytes": digest, "text": _source(document)}
    return records


def _move_in(staging: Path, manifest: Manifest, records: dict[str, Record]) -> Iterator[str]:
    folder = manifest.folder
    for name in manifest.leftovers():
        if manifest.untouched(name):
            (folder / name).unlink()
        else:
            yield _set_aside(folder / name)
        if "/" in name and not any((folder / name).parent.iterdir()):
            (folder / name).parent.rmdir()
    kept = {name: record for name, record in manifest.files.items() if (folder / name).is_file()}
    _make_folders(folder, records)
    for name, record in records.items():
        if _fingerprint_of(folder / name) not in ("", record["bytes"], manifest.files.get(name, record)["bytes"]):
            yield _set_aside(folder / name)
        os.replace(staging / name, folder / name)
    listing = {"run": manifest.edition.run, "files": dict(sorted((kept | records).items()))}
    (staging / manifest.name).write_text(json.dumps(listing, indent=1) + "\n")
    os.replace(staging / manifest.name, folder / manifest.name)
