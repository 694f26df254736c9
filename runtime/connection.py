"""What the runtime needs of an engine."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from vowlc.compiler.catalog import Catalog
from vowlc.compiler.ir import Program, Table
from vowlc.compiler.options import Namespace
from vowlc.compiler.plan import PlannedCheck
from vowlc.dialects.base import Dialect
from vowlc.records import Record

if TYPE_CHECKING:
    import pyarrow as pa

Row = tuple[Any, ...]

# In the metadata of an Arrow field that holds another type's values as text: why checks must not compare them.
INEXACT_KEY = b"vowlc.inexact"


class EngineText(str):
    """A value that no Python type holds exactly, such as the date `infinity`, as the engine prints it."""


class Rows(NamedTuple):
    columns: tuple[str, ...]
    rows: list[Row]


class Failure(Enum):
    INVALID = auto()  # Refused before any row was read, so the message holds no data.
    RAISED = auto()
    DENIED = auto()
    TIMED_OUT = auto()
    LOST = auto()


class EngineError(Exception):
    def __init__(self, message: str, failure: Failure = Failure.RAISED) -> None:
        super().__init__(message)
        self.failure = failure


class ConnectionOptions(Record):
    """The user's options for every connection of a run. A contract sets none of them."""

    timeout: float | None = None  # In seconds, for each login and each statement.
    trusted_hosts: tuple[str, ...] = ()  # Hosts that may receive secrets and values from the environment.
    enable_row_security: bool = False  # Whether to check a table whose rows a security policy may hide.


class Connection(ABC):
    """Every method raises `EngineError` for what the engine refuses."""

    dialect: Dialect
    namespace = Namespace()
    is_local = False  # Whether a scan is free, so that a report may fetch examples unasked.
    has_several_sources = False
    scans_at_once = 1  # Into how many scans, side by side, a table's many aggregates are best divided.

    @property
    def grammar(self) -> str:
        """The dialect to try users' SQL in, after the portable ones."""
        return self.dialect.grammar

    def foresee(self, program: Program) -> None:  # noqa: B027
        """Called before `catalog` with the checks that will run, for a connection that loads data."""

    @abstractmethod
    def catalog(self, tables: Mapping[Table, Set[str]]) -> Catalog:
        """Called once, before any query. Each table comes with the names that `typed_by_use` gives for it."""

    def table_names(self) -> list[str]:
        """The tables and views that need no qualifier. It may be called before `catalog`."""
        raise EngineError(f"the tables of this {self.dialect.name} connection cannot be listed", Failure.INVALID)

    def catalog_as_assumed(self, assumed: Mapping[Table, tuple[str, ...]]) -> Catalog:
        """`catalog` for a stored plan, whose SQL has a name for each table and expects its declared types."""
        named = {Table(table.name, ".".join(parts), table.columns): table for table, parts in assumed.items()}
        return {named[table]: found for table, found in self.catalog(dict.fromkeys(named, frozenset())).items()}

    def anticipate(self, statements: Sequence[str], limit: int) -> None:  # noqa: B027
        """Says what `fetch` will be asked, in order, for a connection that can work ahead."""

    @abstractmethod
    def fetch(self, sql: str, limit: int) -> Rows:
        """The first rows of a query."""

    @abstractmethod
    def stream(self, sql: str) -> Iterator[Row]:
        """All rows, a batch in memory at a time."""

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        """`stream` in Arrow. All batches have one schema, and there is always one, even of no rows."""
        raise EngineError(f"this {self.dialect.name} connection cannot export rows", Failure.INVALID)

    def complete(self, tables: Iterable[Table]) -> None:  # noqa: B027
        """Called before whole rows of these tables are read, for a connection that loaded only some columns."""

    def definition(self, table: Table) -> str | None:
        """The query that stands for a table that is not stored, such as an Ibis expression."""
        return None

    def in_memory(self, table: Table) -> pa.Table | None:
        """The table, if it is at hand in the order in which a plain scan gives its rows."""
        return None

    def remark(self, check: PlannedCheck) -> str:
        """What the connection can add to the message of a check that was not met."""
        return ""

    def release_snapshot(self) -> None:  # noqa: B027
        """End the transaction that `catalog` began, if any. Later statements read the current data."""

    @abstractmethod
    def close(self) -> None: ...

    @property
    def notices(self) -> tuple[str, ...]:
        """What a reader of the report should know about the data that was read."""
        return ()
