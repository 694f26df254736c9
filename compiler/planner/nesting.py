"""Conditions on structs, arrays and maps."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from vowlc.compiler.ir import Column, HasKey, Step
from vowlc.compiler.planner.binding import Blocked
from vowlc.compiler.planner.scope import ALIAS, Scope, Screen
from vowlc.compiler.statistic import Relation, Statistic
from vowlc.dialects import trees as t
from vowlc.dialects.nested.base import ELEMENT
from vowlc.dialects.trees import Expr
from vowlc.dialects.types import Family, SqlType


def for_some_element(scope: Scope, columns: Sequence[Column], build: Callable[[], Expr]) -> Expr:
    """Whether the condition holds for any element of the arrays and maps that these columns lie in."""
    around = (each.inside for column in columns for each in column.lineage if each.inside and each.is_an_element)
    places = ((scope.table.column(inside.parent), inside.step) for inside in around)
    if (place := next((each for each in places if each not in scope.elements), None)) is None:
        return build()
    holder, step = place
    nesting = scope.nesting(holder)
    array = {Step.KEY: nesting.keys, Step.VALUE: nesting.values}.get(step, t.own)(scope.value(holder)[0])
    variable = scope.elements[place] = f"{ELEMENT}{len(scope.elements) + 1}"
    try:
        condition = for_some_element(scope, columns, build)
    finally:
        del scope.elements[place]
    if not (scope.shares and nesting.screens) or scope.elements:
        return nesting.any(array, variable, condition)
    new = Screen(scope.unused(f"vowlc_screen_{len(scope.screens)}"), nesting, variable, {})
    screen = scope.screens.setdefault(scope.dialect.render(array.copy()), new)
    screen.conditions[scope.dialect.render(exp.Paren(this=condition.copy()))] = None
    return t.case((t.ref(ALIAS, screen.name), nesting.any(array, variable, condition)))


def size(scope: Scope, column: Column) -> Expr:
    """An array's items, a map's entries, or an object's properties that are not NULL."""
    nesting = scope.nesting(bound := scope.table.column(column))
    value, type = scope.typed(column)
    if column.type is not Family.OBJECT:
        return nesting.size(value if column.type is Family.ARRAY else nesting.values(value))
    if bound.read_as or type.family is Family.MAP:
        count = nesting.count(nesting.values(value), ELEMENT, nesting.is_given(nesting.element(ELEMENT)))
    elif type.members:
        count = _sum([scope.dialect.as_flag(t.not_null(nesting.field(value, name))) for name, _ in type.members])
    else:
        raise Blocked(
            f"only the catalog can tell which fields `{column.physical}` has; use `vowlc run` on the contract"
        )
    return t.case((t.not_null(value), count))


def has_repeats(scope: Scope, column: Column) -> Expr:
    nesting = scope.nesting(scope.table.column(column))
    value, type = scope.typed(column)
    element = type.members[0][1] if type.members else SqlType(Family.UNKNOWN)
    return nesting.has_repeats(value, element)


def within_parent(scope: Scope, column: Column, condition: Expr) -> Expr:
    """An object that is NULL lacks none of its fields."""
    if column.inside is None or column.is_an_element:
        return condition
    return t.all_of([t.not_null(scope.value(column.inside.parent)[0]), condition])


class NeverGiven(Statistic):
    """1 if there are objects that could hold a key, and none does. Where values carry no schema, that is absence."""

    column: Column

    def aggregate(self, rows: Relation) -> Expr:
        held, lacked = (rows.count(HasKey(self.column, is_there)) for is_there in (True, False))
        is_absent = t.all_of([t.compare(held, "=", t.number(0)), t.compare(lacked, ">", t.number(0))])
        return t.case((is_absent, t.number(1)), otherwise=t.number(0))

    def family(self, rows: Relation) -> Family:
        return Family.INTEGER


def _sum(terms: Sequence[Expr]) -> Expr:
    half = len(terms) // 2
    return t.infix(_sum(terms[:half]), exp.Add, _sum(terms[half:])) if half else terms[0]
