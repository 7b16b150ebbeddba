"""Collects `claims*.toml`, and the notes named by `r2sym_notes`. Nothing heavy loads until there is one."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from r2sym.errors import InputError

if TYPE_CHECKING:
    from r2sym.proof.findings import Finding


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("r2sym_notes", "files, folders or globs of notes whose maths r2sym checks", type="args")
    parser.addini("r2sym_strict", "fail on a step of a note that is not confirmed", type="bool", default=False)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if file_path.name.startswith("claims") and file_path.suffix == ".toml":
        return ClaimsFile.from_parent(parent, path=file_path)
    if patterns := parent.config.getini("r2sym_notes"):
        from r2sym.notes.extract import SUFFIXES

        if file_path.suffix.lower() in SUFFIXES and not _named(parent.config, patterns).isdisjoint(
            [file_path, *file_path.parents]
        ):
            return Note.from_parent(parent, path=file_path)
    return None


_NAMED = pytest.StashKey[set[Path]]()


def _named(config: pytest.Config, patterns: list[str]) -> set[Path]:
    if _NAMED not in config.stash:
        root = config.rootpath
        found = {
            pattern: [root / pattern] if (root / pattern).exists() else list(root.glob(pattern)) for pattern in patterns
        }
        if missing := [pattern for pattern, paths in found.items() if not paths]:
            raise pytest.UsageError(f"r2sym_notes: nothing matches {', '.join(missing)}")
        config.stash[_NAMED] = {path for paths in found.values() for path in paths}
    return config.stash[_NAMED]


def pytest_configure(config: pytest.Config) -> None:
    """Notes outside `testpaths` would otherwise be passed over in silence."""
    if patterns := config.getini("r2sym_notes"):
        named = _named(config, patterns)
        if config.args_source == pytest.Config.ArgsSource.TESTPATHS:
            covered = {config.rootpath / arg for arg in config.args}
            config.args += sorted(str(path) for path in named if covered.isdisjoint([path, *path.parents]))


class Check(pytest.Item):
    def __init__(self, *, line: int, find: Callable[[], "Finding"], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.line, self.find = line, find

    def runtest(self) -> None:
        from r2sym.api.checking import details, headline

        try:
            finding = self.find()
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if finding.status(self.config.getini("r2sym_strict")):
            pytest.fail(
                f"{self.path.name}:{finding.line}: {headline(finding)}\n\n{details(finding)}".strip(), pytrace=False
            )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, self.name


class _File(pytest.File):
    def checks(self) -> Iterator[tuple[str, int, Callable[[], "Finding"]]]:
        raise NotImplementedError

    def collect(self) -> Iterator[Check]:
        try:
            for name, line, find in self.checks():
                yield Check.from_parent(self, name=name, line=line, find=find)
        except InputError as error:
            raise self.CollectError(str(error)) from None


class ClaimsFile(_File):
    def checks(self) -> Iterator[tuple[str, int, Callable[[], "Finding"]]]:
        if self.path.read_bytes().replace(b"\0", b"").find(b"statement") < 0:
            return  # another tool's file, about insurance or tokens
        from r2sym.proof.claim_files import load_claims

        for entry in load_claims(self.path).entries:
            yield entry.name, entry.line, partial(getattr, entry, "finding")


class Note(_File):
    def checks(self) -> Iterator[tuple[str, int, Callable[[], "Finding"]]]:
        """A step that was not checked is no test, and must not count as a pass."""
        from r2sym.api.checking import check_file

        strict, seen = self.config.getini("r2sym_strict"), dict[int, int]()
        for finding in check_file(self.path):
            if strict or finding.verdict in ("holds", "proved", "refuted"):
                seen[finding.line] = seen.get(finding.line, 0) + 1
                name = f"line-{finding.line}" + f"-{seen[finding.line]}" * (seen[finding.line] > 1)
                yield name, finding.line, partial(lambda found: found, finding)
