"""A query that gives a table's rows together with what is needed to tell which checks each one fails."""

from collections.abc import Mapping

from vowlc.records import Record

# The numbers are positions among the columns that follow the table's own.


class Flagged(Record):
    """The row fails where this column is not NULL."""

    flag: int
    is_projected: bool = False  # Whether the check lists other columns than the table's.


class FlaggedByPattern(Record):
    """For a pattern that the engine cannot match: which flag counts depends on whether the text does."""

    pattern: str
    text: int
    if_match: int
    if_not: int


class AmongRows(Record):
    """The row fails if one of the check's failing rows has the same values in these columns."""

    key: tuple[str, ...]
    converted: Mapping[str, int]  # Where the check's rows hold a column's converted value, and the table its text.
    is_projected: bool = False  # Whether `key` omits a column that the check's query may have replaced.


Mark = Flagged | FlaggedByPattern | AmongRows


class Marking(Record):
    sql: str
    extras: int  # How many columns follow the table's own.
    marks: Mapping[str, Mark]  # By check id.
