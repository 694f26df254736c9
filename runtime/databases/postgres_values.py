"""PostgreSQL's values in Python. One that no Python type holds exactly keeps the text that `psql` prints."""

import json
import re
from collections.abc import Callable, Container, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from psycopg import postgres
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.rows import tuple_row
from psycopg.types.numeric import NumericLoader
from psycopg.types.string import TextLoader

from vowlc.dialects.base import Dialect
from vowlc.dialects.types import Family, SqlType
from vowlc.runtime.connection import EngineText

_INTERVAL = re.compile(r"(?:([+-]?\d+) days? ?)?(?:([+-]?)(\d+):(\d\d):(\d\d)(?:\.(\d{1,6}))?)?")
_RANGE_PREFIXES = ("int4", "int8", "num", "date", "ts", "tstz")
_RANGES = [prefix + suffix for prefix in _RANGE_PREFIXES for suffix in ("range", "multirange")]
# Every value of these fits the same Arrow type.
_SIMPLE_ELEMENTS = (Family.TEXT, Family.BOOLEAN, Family.FLOAT, Family.INTEGER)


def _parse_time(text: str) -> time:
    if text.startswith("24"):
        raise ValueError("Python reads 24:00:00 as 00:00:00")
    return time.fromisoformat(text)


def _parse_interval(text: str) -> timedelta:
    if not (match := _INTERVAL.fullmatch(text)):
        raise ValueError("a month has no fixed length")
    days, sign, hours, minutes, seconds, fraction = match.groups("0")
    clock = timedelta(hours=int(hours), minutes=int(minutes), seconds=int(seconds))
    clock += timedelta(microseconds=int(fraction.ljust(6, "0")))
    return timedelta(int(days)) + (-clock if sign == "-" else clock)


def _create_loader(parse: Callable[[str], object]) -> type[Loader]:
    class ExactLoader(Loader):
        def load(self, data: Buffer) -> object:
            text = str(data, "utf-8")
            try:
                return EngineText(text) if text.endswith(" BC") else parse(text)
            except ValueError, OverflowError, RecursionError:
                return EngineText(text)

    return ExactLoader


_LOADERS: dict[str, type[Loader]] = {
    "date": _create_loader(date.fromisoformat),
    "time": _create_loader(_parse_time),
    "interval": _create_loader(_parse_interval),
    "numeric": NumericLoader,  # The user's connection may have one that rounds to a float.
    **dict.fromkeys(("timestamp", "timestamptz"), _create_loader(datetime.fromisoformat)),
    **dict.fromkeys(("timetz", *_RANGES), _create_loader(EngineText)),
    **dict.fromkeys(("json", "jsonb"), _create_loader(lambda text: json.loads(text, parse_float=Decimal))),
    **dict.fromkeys(("inet", "cidr", "record"), TextLoader),
}
_EXPORT_LOADERS = _LOADERS | dict.fromkeys(("json", "jsonb", "uuid"), TextLoader)


def register_loaders(cursor: Any, *, is_export: bool) -> None:
    """Set the loaders of `cursor` alone, since its connection may be the user's."""
    for name, loader in (_EXPORT_LOADERS if is_export else _LOADERS).items():
        cursor.adapters.register_loader(name, loader)


def get_export_type(dialect: Dialect, column: Any, text_oids: Container[int]) -> SqlType:
    """Return the type of an entry of a cursor's `description`. `text_oids` lists the user-defined text types."""
    if (info := postgres.types.get(column.type_code)) is None:
        return SqlType(Family.TEXT if column.type_code in text_oids else Family.OTHER)
    type = dialect.read_type(info.regtype)
    if column.type_code == info.array_oid:
        return SqlType(Family.ARRAY, "ARRAY", members=(("", type),))
    if type.name == "NUMERIC" and column.precision and 0 <= column.scale <= column.precision:
        return SqlType(Family.DECIMAL, type.name, (column.precision, column.scale))
    return SqlType(Family.OTHER, type.name) if type.name == "TIME WITH TIME ZONE" else type


def fetch_extremes(db: Any, sql: str, types: Sequence[SqlType]) -> list[list[Any]]:
    """For each column of `sql`, return values such that an Arrow type that holds them holds all of its values."""
    names = [f"c{index}" for index in range(len(types))]
    aggregates = list(map(_list_aggregates, names, types, strict=True))
    # As arrays, since a select list has a limited length.
    items = [f"ARRAY[{', '.join(group)}]" for group in aggregates if group]
    if not items:
        return [[] for _ in types]
    with db.cursor(row_factory=tuple_row) as cursor:
        register_loaders(cursor, is_export=True)
        query = f"SELECT {', '.join(items)}, COUNT(*) FROM ({sql}) AS q({', '.join(names)})"
        extremes = iter(cursor.execute(query).fetchone())
    return [next(extremes) if group else [] for group in aggregates]


def _list_aggregates(column: str, type: SqlType) -> list[str]:
    bounds = [f"MIN({column})", f"MAX({column})"]  # NaN sorts last.
    if type.name == "NUMERIC":
        return [*bounds, f"ROUND(0::NUMERIC, MAX(SCALE({column})))"]
    if type.name == "INTERVAL":
        return [*bounds, *(f"{bound}(DATE_TRUNC('month', {column}))" for bound in ("MIN", "MAX"))]
    if type.family is Family.ARRAY:
        is_simple = type.members[0][1].family in _SIMPLE_ELEMENTS
        return [f"MAX(CASE WHEN ARRAY_NDIMS({column}) > {int(is_simple)} THEN 'text' END)"]
    return bounds if type.family in (Family.DATE, Family.TIME, Family.TIMESTAMP) else []
