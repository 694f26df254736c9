"""Values from an engine, as people and JSON read them."""

import math
from decimal import Decimal

from vowlc.grammar.source import printable
from vowlc.redaction import REDACTED, redact


class Masked:
    """Stands for a value of a classified column."""

    def __str__(self) -> str:
        return REDACTED


MASK = Masked()


class Bare(str):
    """A number or a date that its source holds as text. Quotes would suggest that this is what is wrong with it."""


def spelt(value: object) -> str:
    """A measured value, for a message."""
    if isinstance(value, str):
        return cell(redact(value))
    if isinstance(value, int | float | Decimal) and math.isfinite(value):
        return f"{int(value):,}" if value == int(value) and abs(float(value)) < 1e30 else f"{float(value):,.10g}"
    return str(value)


def cell(value: object, width: int = 60) -> str:
    """A value of the data. Text is quoted, so that its spaces show and it cannot pass for NULL."""
    is_text = isinstance(value, str) and not isinstance(value, Bare)
    text = "NULL" if value is None else f"'{value}'" if is_text else str(value)
    return printable(text if len(text) <= width else f"{text[: width - 3]}...")


def jsonable(value: object) -> object:
    match value:
        case None | bool() | int() | str():
            return value
        case float() | Decimal() if math.isfinite(value):
            return int(value) if isinstance(value, Decimal) and value == int(value) else float(value)
        case list() | tuple():
            return [jsonable(item) for item in value]
        case dict():
            return {str(key): jsonable(item) for key, item in value.items()}
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
