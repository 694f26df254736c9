"""One pass over one table: how a query names its columns, converts them, and narrows its rows."""

from collections.abc import Iterable, Sequence

from sqlglot import exp

from vowlc.compiler import ir
from vowlc.compiler.ir import Column, Step
from vowlc.compiler.planner.binding import Blocked, BoundColumn, BoundTable
from vowlc.dialects import trees as t
from vowlc.dialects.nested.base import JsonNesting, Nesting
from vowlc.dialects.trees import Expr
from vowlc.dialects.types import NESTED, Family, SqlType
from vowlc.records import Record

ALIAS = "t"


class Screen(Record):
    """A column that says whether any element of an array breaks any rule. On good data, that is the only pass."""

    name: str
    nesting: Nesting
    variable: str
    conditions: dict[str, None]  # As SQL.

    def of(self, array: str) -> Expr:
        meets_any = t.any_of(map(t.verbatim, self.conditions))
        return t.named(self.nesting.any(t.verbatim(array), self.variable, meets_any), self.name)


class Scope:
    """With `shares`, each conversion is computed once, in a subquery, however many checks use it."""

    def __init__(self, table: BoundTable, *, shares: bool = False) -> None:
        self.table, self.dialect, self.shares = table, table.dialect, shares
        self.conversions: dict[BoundColumn, tuple[str, str, SqlType]] = {}  # A name, SQL and a type.
        self.screens: dict[str, Screen] = {}  # By the SQL of the array.
        self.used: dict[str, None] = {}  # The stored columns, in the order of their first use.
        self.elements: dict[tuple[BoundColumn, Step], str] = {}  # By holder, while a condition on them is built.

    def raw(self, column: Column | BoundColumn) -> Expr:
        """As it is stored."""
        bound = self.table.column(column) if isinstance(column, Column) else column
        stored = self.place(bound)
        if not bound.is_in_json:
            return self.dialect.as_scalar(stored, bound.stored)
        return self._json.strip_padding(self._json.text(stored), bound.own_type)

    def place(self, bound: BoundColumn) -> Expr:
        """`raw`, but inside JSON it is the node."""
        if (parent := bound.parent) is None:
            self.used[bound.name] = None
            return t.ref(ALIAS, self.dialect.identifier(bound.name))
        nesting = self.nesting(parent)
        if bound.step is Step.FIELD:
            if parent.read_as:
                return nesting.field(self._node(parent), bound.field)
            look_up = nesting.entry if parent.stored.family is Family.MAP else nesting.field
            return look_up(self.place(parent), bound.field)
        if (parent, bound.step) not in self.elements:
            raise Blocked(f"{self.dialect.name} cannot check this inside the array or map `{bound.name}`")
        return nesting.element(self.elements[parent, bound.step])

    def nesting(self, holder: BoundColumn) -> Nesting:
        if holder.read_as:
            return self._json
        return self.table.nesting_of(holder)(self.dialect)

    @property
    def _json(self) -> JsonNesting:
        assert self.dialect.json is not None
        return self.dialect.json(self.dialect)

    def _node(self, bound: BoundColumn) -> Expr:
        return self.place(bound) if bound.is_in_json else self._json.parse(self.place(bound), bound.stored)

    def _converted(self, bound: BoundColumn, to: Family) -> tuple[Expr, SqlType]:
        if to in NESTED:
            node = self._node(bound)
            is_one = self._json.is_a(node, to)
            return t.case((is_one, self._json.as_array(node) if to is Family.ARRAY else node)), SqlType(to)
        if to is Family.TEXT and bound.is_in_json:
            return self._json.strip_padding(self._json.string(self.place(bound)), bound.own_type), bound.stored
        value, type = self.dialect.convert(self.raw(bound), bound.stored, to, bound.format)
        if bound.sql_type:
            return t.case((t.not_null(value), t.cast(self.raw(bound), str(bound.sql_type)))), bound.sql_type
        return value, type

    def value(self, column: Column | BoundColumn) -> tuple[Expr, SqlType]:
        """As its declared type: NULL where it is mistyped."""
        bound = self.table.column(column) if isinstance(column, Column) else column
        bound.require_readable()
        if bound.read_as is None:
            return self.raw(bound), bound.stored
        if bound not in self.conversions:
            converted, type = self._converted(bound, bound.read_as)
            if not self.shares or bound.is_repeated:
                return converted, type
            name = self.unused(f"vowlc_{len(self.conversions)}")
            self.conversions[bound] = (name, self.dialect.render(converted), type)
        name, _, type = self.conversions[bound]
        return t.ref(ALIAS, name), type

    def typed(self, column: Column) -> tuple[Expr, SqlType]:
        """`value`, for a check that means nothing on another type."""
        bound = self.table.column(column)
        bound.require_readable()
        if not bound.fits:
            reason = (
                f"`{column.physical if bound.parent else bound.name}` is {bound.own_type}, which is no {column.type}"
            )
            raise Blocked(reason, self.table.table, ir.WrongType(column))
        return self.value(bound)

    def key(self, column: Column) -> tuple[Expr, SqlType]:
        """`value`, in a form that equals another only if it is the very same."""
        bound = self.table.column(column)
        bound.require_readable()
        value, type = (self.raw(bound), bound.stored) if self.is_compared_as_text(column) else self.value(bound)
        if type.family is Family.UNKNOWN:
            return self.dialect.exact_unknown(value), type
        return (self.dialect.exact(value, type) if type.family is Family.TEXT else value), type

    def build_sort_key(self, column: Column, offset: Expr | None = None) -> Expr | None:
        """Return `Dialect.build_sort_key` of a column of numbers or times."""
        return self.dialect.build_sort_key(*self.value(column), self.get_approximate_text(column), offset)

    def get_approximate_text(self, column: Column) -> Expr | None:
        """Return the text of `column` if `value` may lack some of its digits."""
        bound = self.table.column(column)
        return self.dialect.as_text(self.raw(bound), bound.stored) if bound.is_approximate else None

    def is_compared_as_text(self, column: Column) -> bool:
        """A type that was only inferred from text does not make `1.0` equal `1`."""
        return column.type is Family.UNKNOWN and not self.table.column(column).stored.is_serialized

    def text(self, column: Column) -> Expr:
        """As it is spelt: NULL where it is mistyped."""
        bound = self.table.column(column)
        value, _ = self.typed(column)
        if bound.own_type.family not in (Family.TEXT, Family.INTEGER, Family.DATE, Family.UNKNOWN):
            raise Blocked(f"`{bound.name}` is {bound.own_type}, which engines spell differently as text")
        if bound.read_as is Family.TEXT:
            return self.dialect.as_text(value, bound.stored)
        text = self.dialect.as_text(self.raw(bound), bound.stored)
        return t.case((t.not_null(value), text)) if bound.read_as else text

    def unused(self, name: str) -> str:
        """A name for a computed column, which stands beside the stored ones."""
        return self.unused(f"{name}_") if self.table.names.like(name) else name

    def select(
        self,
        items: Iterable[Expr],
        conditions: Sequence[Expr | None] = (),
        *,
        joins: Iterable[exp.Join] = (),
        group_by: Sequence[Expr] = (),
        having: Expr | None = None,
    ) -> exp.Select:
        """Call it last: it gathers the conversions that its arguments use."""
        items = list(items)
        source = self.table.source(t.bare(ALIAS))
        # Computed columns come first: a script may not know a stored name, and of two alike DuckDB takes the first.
        if self.conversions:
            converted = [t.named(t.verbatim(sql), name) for name, sql, _ in self.conversions.values()]
            # A very wide table takes many scans, and with `*` the engine would bind all of it for each.
            is_wide = len(self.table.by_name) > self.dialect.max_select_items
            stored = [t.ref(ALIAS, self.dialect.identifier(name)) for name in self.used] if is_wide else [t.star(ALIAS)]
            source = t.derived(t.select([*converted, *stored], source), ALIAS)
        if screens := [screen.of(array) for array, screen in self.screens.items()]:
            source = t.derived(t.select([*screens, t.star(ALIAS)], source), ALIAS)
        where = t.all_of(conditions) if any(each is not None for each in conditions) else None
        return t.select(items, source, joins=joins, where=where, group_by=group_by, having=having)
