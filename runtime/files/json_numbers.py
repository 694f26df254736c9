"""SQL for the JSON numbers that DuckDB rounds: it parses one with a fraction or an exponent as a double."""

import json
import re
from collections.abc import Sequence

from vowlc.compiler.ir import Column, Step
from vowlc.runtime.files.sql import literal

_LONG_NUMBER = r"-?(?:[0-9.]{17,}(?:[eE][+-]?[0-9]+)?|[0-9.]+[eE]-[0-9]{3,})"
_MAX_DOUBLE_DIGITS = 17  # No program needs more significant digits to write a double.


def build_long_number_probe(record: str) -> str:
    """Return a condition that is true if the JSON text `record` may have a number that is rounded."""
    return f"regexp_matches({record}, {literal(rf'[:,\[]\s*{_LONG_NUMBER}')})"


def build_unrounded_number(value: str, key: str, record: str) -> str:
    """Return SQL for `value`, or for the long number under `key` in the JSON text `record` that was rounded to it."""
    numbers = _extract_long_numbers(record, _build_key_pattern(key))
    is_same = f"TRY_CAST(n AS DOUBLE) = TRY_CAST({value} AS DOUBLE)"
    return f"coalesce(list_filter({numbers}, lambda n: {is_same})[1], {value})"


def build_nested_rounding_probe(record: str, columns: Sequence[Column]) -> str:
    """Return a condition that is true if `record` may have a value of the nested `columns` that is not a double."""
    steps = [column.inside for column in columns if column.inside]
    prefixes = [_build_key_pattern(field) for _, step, field in steps if step is Step.FIELD]
    prefixes += {r"[\[,]" if step is Step.ITEM else ":" for _, step, _ in steps if step is not Step.FIELD}
    digits = "trim(regexp_replace(n, '[eE].*|[-.]', '', 'g'), '0')"
    is_rounded = f"len({digits}) > {_MAX_DOUBLE_DIGITS} OR ({digits} <> '' AND TRY_CAST(n AS DOUBLE) = 0)"
    numbers = _extract_long_numbers(record, "|".join(prefixes))
    return f"len(list_filter({numbers}, lambda n: regexp_matches(n, '[.eE]') AND ({is_rounded}))) > 0"


def _build_key_pattern(key: str) -> str:
    spellings = (json.dumps(key, ensure_ascii=is_escaped) for is_escaped in (True, False))
    return rf"(?:{'|'.join(map(re.escape, spellings))})\s*:"


def _extract_long_numbers(record: str, prefix: str) -> str:
    return f"regexp_extract_all({record}, {literal(rf'(?:{prefix})\s*({_LONG_NUMBER})')}, 1)"
