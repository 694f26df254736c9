"""The recipe for a column's newest or oldest moment. Its `Clock` makes an age of that when the check runs."""

from sqlglot import exp

from vowlc.compiler import ir
from vowlc.compiler.plan import Unit
from vowlc.compiler.planner.binding import Blocked, BoundTable
from vowlc.compiler.planner.clocks import build_offset, has_zone
from vowlc.compiler.planner.recipe import Recipe, scan
from vowlc.compiler.planner.scope import Scope
from vowlc.dialects import trees as t
from vowlc.dialects.trees import Expr
from vowlc.dialects.types import Family


def take_moment(age: ir.Age, table: BoundTable) -> Recipe:
    def plain() -> Expr:
        scope = Scope(table, shares=True)
        return scan(scope, [_extreme(age, scope)])

    if age.column.zone and has_zone(Scope(table), age.column) is not True:
        return Recipe(lambda: _from_local_time(age, Scope(table, shares=True)), Unit.VALUE)
    return Recipe(plain, Unit.VALUE, shared=(table, lambda scope: _extreme(age, scope)))


def _extreme(age: ir.Age, scope: Scope, where: Expr | None = None) -> Expr:
    """In seconds since 1970, as if it were in UTC."""
    value, type = scope.typed(age.column)
    if type.family not in (Family.DATE, Family.TIMESTAMP, Family.TEMPORAL, Family.UNKNOWN):
        raise Blocked(f"`{age.column.physical}` is {type}, which has no age; declare it a date or a timestamp")
    extreme = t.call("MAX" if age.of_newest else "MIN", t.case((where, value)) if where else value)
    return scope.dialect.epoch_seconds(extreme, type)


def _from_local_time(age: ir.Age, scope: Scope) -> Expr:
    local, zoned = t.ref("z", "unzoned"), t.ref("z", "zoned")
    moment = t.infix(local, exp.Sub, build_offset(local, age.column.zone))
    if isinstance(is_zoned := has_zone(scope, age.column), bool):
        items = [t.named(_extreme(age, scope), "unzoned")]
    else:
        items = [
            t.named(_extreme(age, scope, t.not_(is_zoned)), "unzoned"),
            t.named(_extreme(age, scope, is_zoned), "zoned"),
        ]
        is_beyond = t.compare(zoned, ">" if age.of_newest else "<", moment)
        moment = t.case((t.any_of([t.is_null(local), is_beyond]), zoned), otherwise=moment)
    return t.select([moment], t.derived(scan(scope, items), "z"))
