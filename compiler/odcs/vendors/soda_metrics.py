"""Soda's metrics, which all three of its notations share. Their arguments' keys are spelt with `_`."""

from collections.abc import Callable, Iterable
from functools import partial

from vowlc.compiler import ir
from vowlc.compiler.ir import Column, Predicate, Rule
from vowlc.compiler.odcs.properties import names_of
from vowlc.compiler.odcs.vendors.arguments import Arguments, no_equal, regex
from vowlc.compiler.odcs.vendors.measures import ROW_COUNT, SUMMARIES, any_of, breaks, is_null, repeated_values
from vowlc.compiler.odcs.vendors.unsupported import SODA_CHECKS
from vowlc.grammar import yaml
from vowlc.grammar.source import Mistake, Span
from vowlc.grammar.spelling import did_you_mean
from vowlc.records import replace

Metric = Callable[[Arguments, tuple[Column, ...]], Rule]

LABELS = ("name", "identity", "qualifier", "attributes", "samples_limit", "samples_columns", "collect_failed_rows")
_SECONDS = {"minute": 60, "hour": 3_600, "day": 86_400}


def spell(key: str) -> str:
    return "_".join(key.split()).removesuffix("_sql")


def create_unknown_check_error(name: str, text: str, span: Span, supported: Iterable[str]) -> Mistake:
    """Soda's checks are a closed set, so the check `text` is skipped only if Soda has one called `name`."""
    if name in SODA_CHECKS:
        return no_equal(f"the check `{text}` has no equal here", span)
    help = did_you_mean(name, (*supported, *SODA_CHECKS)) or f"a metric of your own needs `{name} expression`"
    return Mistake(f"unknown Soda check `{name}`", span, help=help)


def _matches(arguments: Arguments, column: Column, kind: str) -> list[Predicate]:
    """Soda hands a pattern to the engine, so it is in that engine's flavour. On Snowflake it must match whole."""
    if isinstance(arguments.fields.node.get(f"{kind}_format"), yaml.Mapping):
        node = arguments.child(f"{kind}_format").scalar("regex")
    elif f"{kind}_regex" in arguments:
        node = arguments.scalar(f"{kind}_regex")
    else:
        return []
    grammar, *others = arguments.home.context.grammars
    pattern = regex(node.text, node.span, "duckdb" if others else grammar, is_whole=grammar == "snowflake")
    return [ir.Matches(column, pattern)]


def _listed(arguments: Arguments, column: Column, key: str) -> list[Predicate]:
    return [ir.Listed(column, arguments.values(key))] if key in arguments else []


def _missing(arguments: Arguments, column: Column) -> list[Predicate]:
    """Besides NULL, which always is."""
    return [*_listed(arguments, column, "missing_values"), *_matches(arguments, column, "missing")]


def _invalid(arguments: Arguments, column: Column) -> list[Predicate]:
    bounds = {"valid_min": ">=", "valid_max": "<="}
    lengths = {"valid_length": "=", "valid_min_length": ">=", "valid_max_length": "<="}
    return [
        *([ir.Unlisted(column, arguments.values("valid_values"))] if "valid_values" in arguments else []),
        *map(ir.Not, _matches(arguments, column, "valid")),
        *(breaks(column, op, arguments.constant(key)) for key, op in bounds.items() if key in arguments),
        *(ir.LengthBreaks(column, op, arguments.length(key)) for key, op in lengths.items() if key in arguments),
        *_listed(arguments, column, "invalid_values"),
        *_matches(arguments, column, "invalid"),
    ]


def _sole(arguments: Arguments, columns: tuple[Column, ...]) -> Column:
    if columns[1:]:
        raise Mistake("this metric takes one column", arguments.span)
    return columns[0] if columns else arguments.column()


def _counted(predicate: Predicate, says: str, as_percent: bool) -> Rule:
    return Rule(ir.Percent(ir.Rows(predicate)) if as_percent else ir.Rows(predicate), says)


def missing(arguments: Arguments, columns: tuple[Column, ...], *, as_percent: bool = False) -> Rule:
    column = _sole(arguments, columns)
    return _counted(any_of([is_null(column), *_missing(arguments, column)]), f"have no {column.name}", as_percent)


def invalid(arguments: Arguments, columns: tuple[Column, ...], *, as_percent: bool = False) -> Rule:
    """A missing value is not invalid."""
    column = _sole(arguments, columns)
    if not (faults := _invalid(arguments, column)):
        arguments.reject_misspelled_keys()
        raise no_equal("no argument that has an equal here says which values are valid", arguments.span)
    predicate = ir.AllOf((any_of(faults), *map(ir.Not, _missing(arguments, column))))
    return _counted(predicate, f"have an invalid {column.name}", as_percent)


def _duplicates(arguments: Arguments, columns: tuple[Column, ...], *, as_percent: bool = False) -> Rule:
    return repeated_values(columns or arguments.columns(), as_percent=as_percent)


def _summary(name: str, arguments: Arguments, columns: tuple[Column, ...]) -> Rule:
    return SUMMARIES[name](_sole(arguments, columns))


def freshness(arguments: Arguments, columns: tuple[Column, ...], unit: str) -> Rule:
    column, clock = _sole(arguments, columns), ir.Clock(_SECONDS[unit], arguments.home.context.now)
    return Rule(ir.Age(column, True, clock), f"the age in {unit}s of the newest {column.name}")


def failed_rows(arguments: Arguments, condition: str, query: str) -> Rule:
    """From whichever of the two keys is there."""
    subject = arguments.home.subject
    if query in arguments.fields:
        return Rule(ir.Query(subject.read(arguments.sql(query)), lists_rows=True))
    return Rule(ir.Rows(ir.Holds(subject.rows_where(arguments.sql(condition)))), "meet the fail condition")


def own_metric(arguments: Arguments, expression: str, query: str) -> Rule:
    """From whichever of the two keys is there."""
    is_query = query in arguments.fields
    sql = arguments.sql(query) if is_query else arguments.sql(expression).framed("SELECT ", "\nFROM {table}")
    return Rule(ir.Query(arguments.home.subject.read(sql), lists_rows=False))


def reference(arguments: Arguments, column: Column, table: str, target: str, span: Span) -> Rule:
    there = replace(arguments.home, table=arguments.home.table_named(table, span), column=None)
    orphans = ir.Orphans((column,), there.table, (there.column_named(target, span),))
    return Rule(orphans, f"have {names_of([column])} with no match in {there.table.name}")


AGGREGATES: dict[str, Metric] = {
    **{name: partial(_summary, name) for name in ("min", "max", "avg", "sum", "stddev")},
    **{name: partial(_summary, name) for name in ("min_length", "max_length", "avg_length")},
    "stddev_samp": partial(_summary, "stddev"),
}
METRICS: dict[str, Metric] = {
    "row_count": lambda _, __: ROW_COUNT,
    "missing_count": missing,
    "missing_percent": partial(missing, as_percent=True),
    "invalid_count": invalid,
    "invalid_percent": partial(invalid, as_percent=True),
    "duplicate_count": _duplicates,
    "duplicate_percent": partial(_duplicates, as_percent=True),
    **AGGREGATES,
}
