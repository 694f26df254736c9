"""What an engine can do with nested values. Each hook gives NULL, or false, for a NULL value."""

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar

from sqlglot import exp

from vowlc.dialects import trees as t
from vowlc.dialects.trees import Expr
from vowlc.dialects.types import Family, SqlType
from vowlc.records import Record

if TYPE_CHECKING:
    from vowlc.dialects.base import Dialect

ELEMENT = "vowlc_e"


class Nesting(Record):
    """For an engine's own structs, arrays and maps. The defaults suit one that has lambdas."""

    dialect: Dialect

    size_function: ClassVar[str] = "cardinality"
    distinct_function: ClassVar[str] = "array_distinct"
    keys_function: ClassVar[str] = "map_keys"
    values_function: ClassVar[str] = "map_values"
    screens: ClassVar[bool] = False  # Whether one `any` by several conditions is much faster than one by each.

    def field(self, struct: Expr, name: str) -> Expr:
        return exp.Dot(this=t.operand(struct), expression=self.dialect.identifier(name))

    def entry(self, map: Expr, key: str) -> Expr:
        """NULL if there is no such key."""
        return t.call("element_at", map, self.dialect.text_literal(key))

    def keys(self, map: Expr) -> Expr:
        return t.call(self.keys_function, map)

    def values(self, map: Expr) -> Expr:
        return t.call(self.values_function, map)

    def element(self, variable: str) -> Expr:
        """In the condition of `count` or `any`."""
        return t.verbatim(variable)

    def size(self, array: Expr) -> Expr:
        return t.call(self.size_function, array)

    def filter(self, array: Expr, variable: str, condition: Expr) -> Expr:
        return t.call("filter", array, t.function_of(variable, condition))

    def count(self, array: Expr, variable: str, condition: Expr) -> Expr:
        return self.size(self.filter(array, variable, condition))

    def any(self, array: Expr, variable: str, condition: Expr) -> Expr:
        return t.compare(self.count(array, variable, condition), ">", t.number(0))

    def is_given(self, element: Expr) -> Expr:
        return t.not_null(element)

    def has_repeats(self, array: Expr, element: SqlType) -> Expr:
        """NULLs are passed over."""
        given = self.filter(array, ELEMENT, self.is_given(self.element(ELEMENT)))
        return t.compare(self.size(t.call(self.distinct_function, given)), "<", self.size(given))


class Subqueries(Nesting):
    """For an engine that makes rows of an array rather than apply a lambda."""

    @abstractmethod
    def rows(self, array: Expr, variable: str) -> Expr: ...

    def identity(self, element: Expr) -> Expr:
        """In a form that DISTINCT takes, and compares exactly."""
        return element

    def count(self, array: Expr, variable: str, condition: Expr) -> Expr:
        return t.derived(t.select([self.dialect.count_rows()], self.rows(array, variable), where=condition))

    def any(self, array: Expr, variable: str, condition: Expr) -> Expr:
        return exp.Exists(this=t.select([t.number(1)], self.rows(array, variable), where=condition))

    def has_repeats(self, array: Expr, element: SqlType) -> Expr:
        different = t.call("COUNT", exp.Distinct(expressions=[self.identity(self.element(ELEMENT))]))
        repeats = t.compare(different, "<", self.dialect.count_rows())
        return t.derived(t.select([repeats], self.rows(array, ELEMENT), where=self.is_given(self.element(ELEMENT))))


class JsonNesting(Nesting):
    """For values that carry their own types. A node is NULL where there is none, which JSON's null is not."""

    reads_every_type: ClassVar[bool] = False  # Whether the engine's own nested types are read as JSON too.
    open_types: ClassVar[frozenset[str]] = frozenset()  # Beside text, those that may hold a value of any kind.

    @abstractmethod
    def parse(self, value: Expr, stored: SqlType) -> Expr:
        """A column as a node. NULL where it holds no JSON."""

    @abstractmethod
    def is_a(self, node: Expr, family: Family) -> Expr:
        """Of text, arrays and objects."""

    @abstractmethod
    def text(self, node: Expr) -> Expr:
        """A string without its quotes, anything else as it is spelt, and NULL for JSON's null."""

    def string(self, node: Expr) -> Expr:
        """NULL for any other value."""
        return t.case((self.is_a(node, Family.TEXT), self.text(node)))

    def strip_padding(self, text: Expr, source_type: SqlType) -> Expr:
        """JSON keeps the spaces that pad a `CHAR(n)`, which are not part of its value."""
        return t.call("RTRIM", text) if source_type.name == "CHARACTER" else text

    def as_array(self, node: Expr) -> Expr:
        """In the form that the hooks on arrays take."""
        return node

    def is_given(self, element: Expr) -> Expr:
        return t.not_null(self.text(element))
