"""A file's text as data: lists, mappings and plain values."""

import io
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from promptc.errors import InputError, Source
from promptc.workspace import kinds, secrets, tables

MAX_NESTING = 200
MAX_CELLS = 5_000_000

_INI = (".ini", ".cfg")
_XML = (".xml", ".svg", ".xsd", ".rss", ".csproj", ".resx", ".xlf")


def parse_text(text: str, name: str) -> Any:
    suffix = kinds.suffix_of(name)
    if suffix in kinds.SEPARATED:
        return _listed(tables.rows_of_text(io.StringIO(text, newline=None), name, suffix), name)
    if suffix in kinds.JSON_LINES:
        return [value for _, value in tables.json_lines(io.StringIO(text, newline=None), name)]
    if suffix in (".json", ".yaml", ".yml"):
        return _document(text, name)
    if suffix == ".toml":
        return _toml(text, name)
    if suffix in _INI:
        return _ini(text, name)
    if suffix in _XML:
        return _xml(text, name)
    raise InputError(
        f"{name}: has no data", hint="data is read from .csv, .tsv, .xlsx, .json, .jsonl, .yaml, .toml, .ini and .xml"
    )


def parse_workbook(raw: bytes, name: str) -> Any:
    """The rows of the only sheet that has any, or else each sheet's rows by its title."""
    from promptc.workspace.workbooks import open_sheets

    with open_sheets(io.BytesIO(raw), name) as sheets:
        every = {title: _listed(tables.rows_of_sheet(records, name), name) for title, records in sheets.items()}
    filled = {title: rows for title, rows in every.items() if rows}
    return filled if len(filled) > 1 else next(iter(filled.values()), [])


def redact_data(data: Any, name: str) -> Any:
    try:
        return _redact_values(data, kinds.suffix_of(name) in kinds.SEPARATED | kinds.WORKBOOKS)
    except RecursionError:
        raise InputError(f"{name}: nested more than {MAX_NESTING} levels deep") from None


def _redact_values(data: Any, table: bool, key: str = "", depth: int = 0) -> Any:
    if depth > MAX_NESTING:
        raise RecursionError
    if isinstance(data, dict):
        return {_redact_key(name): _redact_values(value, table, name, depth + 1) for name, value in data.items()}
    if isinstance(data, list):
        return [_redact_values(item, table, key, depth + 1) for item in data]
    return secrets.redact_value(key, data, table) if isinstance(data, str) else data


@lru_cache(maxsize=1024)
def _redact_key(name: str) -> str:
    return secrets.redact(name)[0]


def _listed(rows: Iterator[tables.Row], name: str) -> list[dict[str, Any]]:
    listed, cells = [], 0
    for row in rows:
        listed.append(row.values)
        cells += len(row.values) + 2
        if cells > MAX_CELLS:
            raise InputError(f"{name}: too many cells to hold as data; the limit is about {MAX_CELLS:,}")
    return listed


def _document(text: str, name: str) -> Any:
    from promptc.documents.reader import parse_document

    try:
        return parse_document(Source(name, text)).data
    except InputError as error:
        if not secrets.find_secrets(text):
            raise
        # An error quotes the line at fault, which may be the one with the credential.
        raise InputError(
            replace(f, position=f.position and replace(f.position, excerpt="")) for f in error.faults
        ) from None


def _toml(text: str, name: str) -> Any:
    import json
    import tomllib

    try:
        # Dates become text, as in every other format.
        return json.loads(json.dumps(tomllib.loads(text), default=str))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: not valid TOML: {error}") from None


def _ini(text: str, name: str) -> dict[str, Any]:
    import configparser

    top = "\0"
    parser = configparser.ConfigParser(interpolation=None, allow_no_value=True, default_section="\0\0")
    parser.optionxform = str  # type: ignore[assignment,method-assign]
    try:
        # The added header takes in keys that come before any section.
        parser.read_string(f"[{top}]\n{text}")
    except (configparser.DuplicateOptionError, configparser.DuplicateSectionError) as error:
        repeated = getattr(error, "option", error.section)
        raise InputError(f"{name}:{(error.lineno or 1) - 1}: '{repeated}' is given twice") from None
    except configparser.ParsingError as error:
        raise InputError(f"{name}:{error.errors[0][0] - 1}: not valid INI") from None
    except (configparser.Error, AttributeError):
        raise InputError(f"{name}: not valid INI: an indented line follows a key that has no value") from None
    sections = {section: dict(parser[section]) for section in parser.sections()}
    return {**sections.pop(top), **sections}


def _xml(text: str, name: str) -> Any:
    from xml.parsers import expat

    import xmltodict

    try:
        return xmltodict.parse(text.lstrip(), disable_entities=True)
    except expat.ExpatError as error:
        line = error.lineno + text[: len(text) - len(text.lstrip())].count("\n")
        raise InputError(f"{name}:{line}: not valid XML: {expat.ErrorString(error.code)}") from None
    except ValueError:
        raise InputError(f"{name}: XML that declares entities is not read") from None
