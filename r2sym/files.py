"""Users' files as text, and TOML as checked models, with every fault named by its place."""

import re
import tomllib
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from r2sym.errors import InputError, quoted, suggestion

if TYPE_CHECKING:
    from pydantic import BaseModel

Schema = TypeVar("Schema", bound="BaseModel")
MAX_TEXT_BYTES = 20_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that fits is taken


def encoding_of(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    # Its ranking is not used: it takes maths, tables and short Chinese titles for noise.
    fitting = from_bytes(sample, cp_isolation=ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    if not fitting:
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252")
    return min((match.encoding for match in fitting), key=ENCODINGS.index)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(str(error.strerror).lower()) from None
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"a text file is limited to {MAX_TEXT_BYTES // 10**6} MB")
    return re.sub(r"\r\n?", "\n", data.decode(encoding_of(data)).removeprefix("\ufeff"))


def save_new(path: Path, content: bytes, overwrite: bool = False) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb" if overwrite else "xb") as file:
            file.write(content)
    except OSError as error:
        advice = "; choose another name, or pass overwrite=True" * path.is_file()
        raise InputError(f"{path}: {str(error.strerror).lower()}{advice}") from None


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else ""
        hints = {
            "[“”‘’]": 'use straight quotes ("), not curly ones',
            "[\u00a0\u202f\u200b]": "the line has a no-break or invisible space",
            "[−–]": "use a hyphen (-) as the minus sign",
            r'"[^"]*\\': "put LaTeX in 'single quotes', where a backslash is just a backslash",
            r"=\s*-?\d+,\d": "use a decimal point, not a comma",
            r"=\s*-?(\.\d|\d+/\d)": 'write a number as 0.5 or "1/2"',
        }
        hint = next((f"; {advice}" for pattern, advice in hints.items() if re.search(pattern, line[:500])), "")
        raise InputError(f"not valid TOML: {error}{hint}") from None
    except (RecursionError, ValueError, ArithmeticError):
        raise InputError("not valid TOML: a value is too long or too deeply nested") from None


def validated(schema: type[Schema], data: Mapping[str, Any], spell: Callable[[str], str] = str) -> Schema:
    """`spell` turns a key into what the user typed for it."""
    from pydantic import ValidationError

    try:
        return schema.model_validate(data)
    except ValidationError as error:
        raise InputError(*(line for fault in error.errors() for line in _describe(schema, fault, spell))) from None


def _describe(schema: type["BaseModel"], fault: Mapping[str, Any], spell: Callable[[str], str]) -> list[str]:
    place: list[str] = []
    for part in fault["loc"]:
        if isinstance(part, int):
            place[-1] += f" {part + 1}" if place[-1] in ("problem", "claim") else f", item {part + 1}"
        else:
            place.append(spell(part))
    match fault["type"]:
        case "extra_forbidden":
            key = place.pop()
            causes = [f"unknown key {quoted(key)}{suggestion(key, _keys(schema, fault['loc'][:-1]))}"]
        case "missing":
            causes = [f"{place.pop()} is missing"]
        case "value_error":
            causes = list(fault["ctx"]["error"].args)
        case "model_type" | "dict_type":
            causes = [f"should be a table, not {quoted(fault['input'])}"]
        case "list_type" if isinstance(fault["input"], dict):
            causes = [f"should be a list; write [[{place[-1]}]] with double brackets"]
        case _:
            causes = [f"{fault['msg'].removeprefix('Input ')}, not {quoted(fault['input'])}"]
    return [": ".join([*place, cause]) for cause in causes]


def _keys(schema: Any, location: tuple[str | int, ...]) -> list[str]:
    for part in (part for part in location if isinstance(part, str)):
        annotation = schema.model_fields[part].annotation
        schema = next(t for t in (annotation, *getattr(annotation, "__args__", ())) if hasattr(t, "model_fields"))
    return list(schema.model_fields)
