"""Where a cell of the wrong type is, and what about its spelling is wrong."""

import re

from vowlc.compiler.ir import Column
from vowlc.dialects.types import NUMERIC, TEMPORAL, Family
from vowlc.runtime.files.csv import CsvFiles
from vowlc.runtime.files.decimals import POINT_SUFFIX
from vowlc.runtime.files.json import JsonFiles
from vowlc.runtime.files.partitions import NULL_PARTITION
from vowlc.runtime.files.paths import DataFile
from vowlc.runtime.files.sql import identifier, literal

TextFiles = CsvFiles | JsonFiles

# Common texts for NULL, in the syntax that Python and RE2 share.
NULL_MARKER = r"(?i)\s*(n[/.]?a\.?|<na>|null|nil|none|na[nt]|missing|unknown|[-–—.?]*|\\N|#.*[!?A])\s*"

_EXPORT = "export plain numbers, such as 1234.5"
_FORMAT = "declare the spelling with `format` under `logicalTypeOptions`"
_TIME = r"([ T]\d.*)?"

# These only word the advice. No value is ever read by a guess.
_ANY = {
    r"\s.*|.*\s": "it has spaces around it",
    r"": 'a quoted "" is empty text, not NULL',
    NULL_MARKER: "if it means NULL, {null_fix}",
    f".*{re.escape(POINT_SUFFIX)}": "it has a point, but the decimal separator is a comma; {separator_fix}",
}
_NUMBERS = {
    r"[+-]?\d+\.0*": "an integer has no decimal point; declare a `number`, or export it without",
    r"[+-]?[0-9]*\.[0-9]+": "it has decimals",
    r"[+-]?[1-9]\d{0,2},\d{3}": "it is ambiguous, since its comma may mark thousands or decimals; {separator_fix}",
    r"[+-]?\d+,\d+": "it has a decimal comma; {separator_fix}",
    r"[+-]?\d{1,3}([,.'’ \xa0\u202f]\d{3})+([.,]\d+)?": "its digits are grouped; {separator_fix}",
    r"[-+(]?[$€£¥].*|.*[$€£¥%]": f"it has a unit; {_EXPORT}",
    r".*(?![0-9])\d.*": "its digits are not ASCII",
}
_MOMENTS = {
    rf"\d\d?/\d\d?/\d{{4}}{_TIME}": f"{_FORMAT}, such as d/M/yyyy{{time}} or M/d/yyyy{{time}}",
    rf"\d\d?\.\d\d?\.\d{{4}}{_TIME}": f"{_FORMAT}, such as d.M.yyyy{{time}}",
    rf"\d{{4}}/\d\d?/\d\d?{_TIME}": f"{_FORMAT}, such as yyyy/M/d{{time}}",
    rf"\d\d? [A-Za-z]{{3}} \d{{4}}{_TIME}": f"{_FORMAT}, such as d MMM yyyy{{time}}",
    r"\d{5}(\.\d+)?": "it looks like a spreadsheet's day number; export the column as dates",
    r"\d{4}-\d\d-\d\d": "there is no such day",
    r".*": f"it is not spelt as in ISO 8601; {_FORMAT}",
}


def describe(value: str, name: str, column: Column, files: TextFiles) -> str:
    """`name` is the column's, as the files spell it."""
    text = value.removesuffix(POINT_SUFFIX)
    shown = "one" if column.is_classified else f"{text[:40]!r}{'…' * (len(text) > 40)}"
    file, location = _locate_cell(value, name, files)
    cause = _cause(value, column)
    for placeholder, fix in _get_fixes(value, name, file, files).items():
        cause = cause.replace(f"{{{placeholder}}}", fix)
    return f"{shown} is {location}{cause and f': {cause}'}"


def describe_untyped(value: str, name: str, files: TextFiles, *, is_masked: bool) -> str:
    """The same for a column without a declared type."""
    is_date = any(re.fullmatch(shape, value[:100]) for shape in _MOMENTS if shape.endswith(_TIME))
    column = Column(name, name, Family.DATE if is_date else Family.NUMBER, is_classified=is_masked)
    return describe(value, name, column, files)


def _get_fixes(value: str, name: str, file: DataFile | None, files: TextFiles) -> dict[str, str]:
    """Return the text for each placeholder of a cause. An option is named only where it has an effect."""
    fixes = {"null_fix": "write it as null", "separator_fix": _EXPORT, "time": " HH:mm:ss" if ":" in value else ""}
    if isinstance(files, CsvFiles) and file:
        layout = files.layouts[file]
        if name.lower() not in map(str.lower, layout.names):
            return fixes | {"null_fix": f"name its directory {name}={NULL_PARTITION}"}
        is_quoted = value in layout.nulls
        fixes["null_fix"] = "write it without quotes" if is_quoted else "say so with `--null` or `nullValues`"
        if layout.decimal_separator is None:
            fixes["separator_fix"] = "pass `--decimal-separator` or set the server's `decimalSeparator`"
    return fixes


def _cause(value: str, column: Column) -> str:
    if column.format:
        by_type = {".*": f"it does not follow the `format` {column.format.text}"}
    elif column.type is Family.BOOLEAN:
        by_type = {".*": "a boolean is true, false, 1 or 0"}
    else:
        by_type = _NUMBERS if column.type in NUMERIC else _MOMENTS if column.type in TEMPORAL else {}
    return next((cause for shape, cause in (_ANY | by_type).items() if re.fullmatch(shape, value[:100])), "")


def _locate_cell(value: str, name: str, files: TextFiles) -> tuple[DataFile | None, str]:
    for file in files.paths:
        rows = f"{files.query([file])} UNION ALL BY NAME SELECT NULL AS {identifier(name)}"  # The file may lack it.
        query = f"SELECT row_number() OVER () AS n, {identifier(name)} AS cell FROM ({rows})"
        if found := files.workspace.ask(f"SELECT n FROM ({query}) WHERE cell = {literal(value)} LIMIT 1"):
            return file, f"in data row {found[0][0]} of {file.path}"
    return None, "among them"
