"""What every front end lowers to: tables, and checks that each compare one measure with a threshold."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from vowlc.compiler.statistic import Statistic
from vowlc.compiler.threshold import NONE, Constant, Threshold
from vowlc.dialects.types import Family
from vowlc.grammar.date_format import DateFormat
from vowlc.grammar.pattern import Pattern
from vowlc.grammar.source import Mistake, Span
from vowlc.grammar.sql import Sql
from vowlc.records import Labelled, Record


class Status(StrEnum):
    PASSED = "passed"
    WARNED = "warned"
    FAILED = "failed"
    ERROR = "error"
    SKIPPED = "skipped"


class Step(StrEnum):
    FIELD = "field"
    ITEM = "item"
    KEY = "key"
    VALUE = "value"


class Inside(NamedTuple):
    parent: Column
    step: Step
    field: str = ""  # Its physical name.


class Column(Labelled):
    """A table's own, or a property nested in one. Then both names are whole paths, such as `lines[].qty`."""

    name: str
    physical: str
    type: Family = Family.UNKNOWN
    format: DateFormat | None = None  # How a date or time is spelt where it is held as text.
    is_key: bool = False  # Part of the primary key, which tells a reader the row.
    is_classified: bool = False
    span: Span | None = None
    inside: Inside | None = None
    is_zoned: bool | None = None  # Whether a timestamp is declared to say its offset.
    zone: str = ""  # That of values and bounds which say none. Empty for UTC.
    physical_type: str = ""  # As it is declared.

    labels = ("is_key", "is_classified", "span", "physical_type")

    @property
    def lineage(self) -> tuple[Column, ...]:
        """From the table's own column down to this one."""
        return (*self.inside.parent.lineage, self) if self.inside else (self,)

    @property
    def own_name(self) -> str:
        return self.name.removeprefix(self.inside.parent.name).removeprefix(".") if self.inside else self.name

    @property
    def is_an_element(self) -> bool:
        return self.inside is not None and self.inside.step is not Step.FIELD

    @property
    def is_repeated(self) -> bool:
        """Whether a row may have several values of it."""
        return any(each.is_an_element for each in self.lineage)


class Table(Labelled, dict=True):
    name: str
    physical: str  # With dots, it is a qualified name unless the catalog has it whole.
    columns: tuple[Column, ...] = ()
    span: Span | None = None
    query: UserSql | None = None  # If set, its rows stand for the stored ones.
    nested: tuple[Column, ...] = ()  # All that its columns hold.
    is_classified: bool = False  # Whether its undeclared columns are masked although no declared one is classified.

    labels = ("columns", "span", "query", "nested", "is_classified")

    # Every check asks for these, and a table can have thousands of columns.

    @cached_property
    def key(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.is_key)

    @cached_property
    def classified(self) -> frozenset[str]:
        """Physical names, in lower case."""
        return frozenset(column.physical.lower() for column in self.columns if column.is_classified)

    def column_named(self, name: str) -> Column | None:
        """By its name or else its physical name, and ignoring case only if need be. A nested one by its path."""
        alike = [column for _, column in self._by_name.get(name.lower(), ())]
        fitting = (c for spell in (str, str.lower) for key in _NAMES for c in alike if spell(key(c)) == spell(name))
        return next(fitting, None)

    def stored_as(self, names: Iterable[str]) -> tuple[Column, ...]:
        """Its own columns that have these physical names, which are in lower case."""
        alike = ((n, c) for name in names for n, c in self._by_name.get(name, ()) if c.physical.lower() == name)
        return tuple(column for _, column in sorted(dict(alike).items()) if not column.inside)

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[int, Column]]]:
        index: dict[str, list[tuple[int, Column]]] = {}
        for position, column in enumerate((*self.columns, *self.nested)):
            for name in {key(column).lower() for key in _NAMES}:
                index.setdefault(name, []).append((position, column))
        return index


_NAMES = (attrgetter("name"), attrgetter("physical"))


class UserSql(Record):
    """A query that passed the guard. `reads` has the table for each name that `table_references` yields."""

    sql: Sql
    reads: tuple[Table, ...]


# Predicates say which rows are bad. Those on a value pass over NULL, and over values of the wrong type.
# On a column that repeats, a row is bad if the whole predicate holds for one of its values.


class IsNull(Record):
    column: Column


class Breaks(Record):
    """The value does not stand in this relation to the bound. NaN stands in none."""

    column: Column
    operator: str
    bound: Constant | Column


class Equal(Record):
    """Values of different families compare as text."""

    column: Column
    other: Column


class LengthBreaks(Record):
    """The characters of a text, or the size of a column that is declared nested."""

    column: Column
    operator: str
    length: int


class NoMultiple(Record):
    column: Column
    step: Constant


class Listed(Record):
    column: Column
    values: tuple[Constant, ...]


class Unlisted(Record):
    column: Column
    values: tuple[Constant, ...]


class Matches(Record):
    column: Column
    pattern: Pattern


class Mistyped(Record):
    column: Column


class Repeats(Record):
    """An array holds an item twice."""

    column: Column


class HasKey(Record):
    """Whether the object around a field has its key. It holds either way only where there is such an object."""

    column: Column
    is_there: bool


class WrongZone(Record):
    """A timestamp says its offset, or says none, against `Column.is_zoned`. As a measure, 1 if its type does."""

    column: Column


class Holds(Record):
    """A user's condition, as the WHERE clause of `query`."""

    query: UserSql


class Not(Record):
    predicate: Predicate


class AnyOf(Record):
    predicates: tuple[Predicate, ...]


class AllOf(Record):
    predicates: tuple[Predicate, ...]


Predicate = (
    IsNull
    | Breaks
    | Equal
    | LengthBreaks
    | NoMultiple
    | Listed
    | Unlisted
    | Matches
    | Mistyped
    | Repeats
    | HasKey
    | WrongZone
    | Holds
    | Not
    | AnyOf
    | AllOf
)


# Measures. Equal ones are computed once.


class Rows(Record):
    """How many rows meet the predicate. With none, all rows."""

    predicate: Predicate | None = None


class Duplicates(Record):
    """Rows that share their key. NULL equals NULL, but a key that is all NULL is passed over."""

    key: tuple[Column, ...]
    is_primary: bool = False  # Then a row with a NULL in its key counts too.


class Orphans(Record):
    """Rows whose key, with no NULL in it, is not in the target."""

    key: tuple[Column, ...]
    target: Table
    target_key: tuple[Column, ...]


class Percent(Record):
    """As a share of all rows."""

    of: Rows | Duplicates


class Clock(NamedTuple):
    """Makes an age of a moment."""

    unit: float  # In seconds.
    now: datetime | None = None  # In UTC. With none, the time at which the check runs.


class Age(Record):
    """Of a column's newest or oldest value. Its SQL gives that moment, in seconds since 1970."""

    column: Column
    of_newest: bool
    clock: Clock


class Among(Record):
    """A measure over the rows that meet a predicate, or over those that a query makes of the table in its FROM."""

    rows: Predicate | UserSql
    measure: Measure


class Query(Record):
    query: UserSql
    lists_rows: bool | None = None  # None leaves it to the query's shape.


class Absent(Record):
    """1 if the column does not exist. With no column, the table."""

    column: Column | None = None


class WrongType(Record):
    """1 if the column's family does not fit; the mistyped rows where only its values can tell."""

    column: Column


class WrongPhysicalType(Record):
    column: Column
    spelling: str


class ExtraColumns(Record):
    """How many of the table's columns it does not declare."""

    column: None = None


class NotRun(Labelled):
    """A rule that is skipped or broken. It stays a check, so that it is never mistaken for a pass."""

    status: Status
    reason: str
    code: str = ""  # The lint rule that reports it.
    span: Span | None = None  # The very token, if narrower than the check.
    help: str = ""

    labels = ("code", "span", "help")

    @staticmethod
    def of(mistake: Mistake, status: Status = Status.ERROR) -> NotRun:
        return NotRun(status, mistake.message, mistake.code, mistake.span, mistake.help)


CatalogFact = Absent | WrongType | WrongPhysicalType | WrongZone | ExtraColumns
Measure = Rows | Duplicates | Orphans | Percent | Age | Statistic | Among | Query | CatalogFact | NotRun


class Rule(NamedTuple):
    """A check that has no name or place yet."""

    measure: Measure
    says: str = ""
    threshold: Threshold = NONE


class Assertion(NamedTuple):
    """What makes a check an audit."""

    audit: str
    model: str = ""  # Empty for one that stands alone.
    blocks: tuple[str, ...] = ()  # The models downstream, which a failure holds back.
    halts: bool = False  # Whether a failure skips every check after it.


class Check(Labelled):
    id: str
    table: Table | None  # None only for a rule that is not run.
    measure: Measure
    span: Span
    says: str = ""  # Completes "3 rows ...", or else "... is 3".
    threshold: Threshold = NONE
    is_blocking: bool = True
    column: Column | None = None  # The property that the rule is written on.
    description: str = ""
    dimension: str = ""
    assertion: Assertion | None = None

    labels = ("span", "says", "description", "dimension", "assertion")


class Program(Record):
    checks: tuple[Check, ...]
    tables: tuple[Table, ...]  # All that the checks may read, declared or allowed.
    slices: tuple[tuple[Table, Predicate], ...] = ()  # Checks see only these rows of these tables.
