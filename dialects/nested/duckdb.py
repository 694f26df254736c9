"""DuckDB's lists, structs and maps, and JSON that it holds as text."""

from sqlglot import exp

from vowlc.dialects import trees as t
from vowlc.dialects.nested.base import ELEMENT, JsonNesting, Nesting
from vowlc.dialects.trees import Expr
from vowlc.dialects.types import Family, SqlType

_KINDS = {Family.TEXT: "VARCHAR", Family.ARRAY: "ARRAY", Family.OBJECT: "OBJECT", Family.MAP: "OBJECT"}


class Lists(Nesting):
    size_function = "len"
    distinct_function = "list_distinct"
    screens = True

    def field(self, struct: Expr, name: str) -> Expr:
        """The same form reads a struct and a map."""
        return exp.Bracket(this=t.operand(struct), expressions=[self.dialect.text_literal(name)])

    def entry(self, map: Expr, key: str) -> Expr:
        return self.field(map, key)

    def filter(self, array: Expr, variable: str, condition: Expr) -> Expr:
        return t.call("list_filter", array, t.function_of(variable, condition, colon=True))

    def any(self, array: Expr, variable: str, condition: Expr) -> Expr:
        answers = t.call("list_transform", array, t.function_of(variable, condition, colon=True))
        return t.call("list_contains", answers, exp.true())


class Json(JsonNesting, Lists):
    def parse(self, value: Expr, stored: SqlType) -> Expr:
        return t.cast(value, "JSON", function="TRY_CAST")

    def is_a(self, node: Expr, family: Family) -> Expr:
        return t.compare(t.call("json_type", node), "=", t.string(_KINDS[family]))

    def text(self, node: Expr) -> Expr:
        return t.call("json_extract_string", node, t.string("$"))

    def as_array(self, node: Expr) -> Expr:
        return t.call("json_extract", node, t.string("$[*]"))

    def field(self, struct: Expr, name: str) -> Expr:
        pointer = "/" + name.replace("~", "~0").replace("/", "~1")
        return t.call("json_extract", struct, self.dialect.text_literal(pointer))

    def keys(self, map: Expr) -> Expr:
        return _mapped(t.call("json_keys", map), t.call("to_json", self.element(ELEMENT)))

    def values(self, map: Expr) -> Expr:
        return t.call("json_extract", map, t.string("$.*"))

    def has_repeats(self, array: Expr, element: SqlType) -> Expr:
        """1.0 is 1, and the order of an object's keys means nothing."""

        def each() -> Expr:
            return self.element(ELEMENT)

        is_double = t.compare(t.call("json_type", each()), "=", t.string("DOUBLE"))
        trimmed = t.call("regexp_replace", each(), t.string(r"\.0$"), t.string(""))
        plain = t.case((is_double, trimmed), otherwise=t.call("json_normalize", each()))
        return super().has_repeats(_mapped(array, plain), element)


def _mapped(array: Expr, value: Expr) -> Expr:
    return t.call("list_transform", array, t.function_of(ELEMENT, value, colon=True))
