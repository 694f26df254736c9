"""Finds columns without a declared type that hold numbers or dates, but would be compared as text."""

from collections.abc import Mapping, Sequence

from vowlc.compiler.catalog import StoredColumn
from vowlc.compiler.classification import is_masked_column
from vowlc.compiler.comparisons import Comparison
from vowlc.dialects import shapes
from vowlc.records import Record, replace
from vowlc.runtime.files.bad_cells import NULL_MARKER, TextFiles, describe_untyped
from vowlc.runtime.files.sql import full_match, identifier, literal

_SAMPLE_SIZE = 2048
_UNIT = r"(?:\s?(?:[$€£¥%]|[A-Z]{3}\b))?"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?(\s?[AaPp][Mm])?(\s?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?))?"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}"
_DATES = (
    r"\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)",
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    rf"\d\d?[- ]{_MONTH}[- ]\d\d(\d\d)?",
    rf"{_MONTH} \d\d?,? \d{{4}}",
)
_NUMBER = r"(\d+|\d{1,3}([,.'’ \x{a0}\x{202f}]\d{2,3})*[,.'’ \x{a0}\x{202f}]\d{3})?[.,]?\d+([eE][+-]?\d+)?"
_PLAIN = (shapes.NUMBER, shapes.TIME, shapes.LOCAL_TIMESTAMP, shapes.ZONED_TIMESTAMP, "(?i:true|false)")
# The first pattern that matches gives the kind of a value. Any other value is a `word`.
_KINDS = {
    "marker": NULL_MARKER,
    "code": "0[0-9]+",
    "digits": "[0-9]+",
    "plain": "|".join(_PLAIN),
    "formatted": rf"\s*([-+−(]?[$€£¥]?\s?-?{_NUMBER}{_UNIT}[-)]?|({'|'.join(_DATES)})([T, ]+{_TIME})?|{_TIME})\s*",
}
_TYPED_KINDS = ("formatted", "code", "plain", "digits")  # Those that most likely prevent a type come first.


class _Group(Record):
    """The values of one kind."""

    count: int
    example: str
    lengths: tuple[int, int]  # The minimum and the maximum.


def reject_mixed_column(relation: str, column: StoredColumn, comparison: Comparison, reader: TextFiles) -> StoredColumn:
    """Return `column`, with an `error` that names a cell if `comparison` of its values as text would be wrong."""
    sample = _group_values(relation, column.name, reader, _SAMPLE_SIZE)
    if "word" in sample and (comparison is Comparison.EQUALITY or sample.keys().isdisjoint(_TYPED_KINDS)):
        return column
    if (cell := _find_outlier(_group_values(relation, column.name, reader), comparison)) is None:
        return column
    detail = describe_untyped(cell, column.name, reader, is_masked=is_masked_column(reader.table, column.name))
    cause = f"`{column.name}` has no declared type, and its numbers or dates would be compared as text"
    return replace(column, error=f"{cause}; {detail}. Declare its `logicalType` in a contract, or cast it in the SQL")


def _group_values(relation: str, name: str, reader: TextFiles, limit: int | None = None) -> dict[str, _Group]:
    values = f"SELECT {identifier(name)} AS v FROM {identifier(relation)} WHERE {identifier(name)} IS NOT NULL"
    kind = " ".join(f"WHEN {full_match('v', pattern)} THEN {literal(kind)}" for kind, pattern in _KINDS.items())
    rows = reader.workspace.ask(
        f"SELECT CASE {kind} ELSE 'word' END, count(*), min(v), min(strlen(v)), max(strlen(v))"
        f" FROM ({values}{f' LIMIT {limit}' if limit else ''}) GROUP BY ALL"
    )
    return {kind: _Group(count, example, (shortest, longest)) for kind, count, example, shortest, longest in rows}


def _find_outlier(groups: Mapping[str, _Group], comparison: Comparison) -> str | None:
    """Return a value that keeps the column from having a type, or None if it is a true text column."""
    typed: Sequence[_Group] = [groups[kind] for kind in _TYPED_KINDS if kind in groups]
    if not typed:
        return None
    if words := groups.get("word"):
        is_mostly_typed = sum(group.count for group in typed) >= words.count
        return words.example if comparison is Comparison.ORDER and is_mostly_typed else None
    if groups.keys() <= {"code", "digits"}:  # Such as postal codes. At one length, their order is the numeric one.
        has_one_length = len({length for group in typed for length in group.lengths}) == 1
        return None if comparison is Comparison.EQUALITY or has_one_length else typed[0].example
    return groups.get("marker", typed[0]).example
