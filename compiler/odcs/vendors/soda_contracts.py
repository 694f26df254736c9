"""One check of a Soda contract: `{type: missing_count, must_be: 0}` in version 3, `missing: {...}` in version 4."""

from collections.abc import Callable

from vowlc.compiler.ir import Rule
from vowlc.compiler.odcs.vendors import soda_metrics as metrics
from vowlc.compiler.odcs.vendors import unsupported
from vowlc.compiler.odcs.vendors.arguments import Arguments, Translation, no_equal
from vowlc.compiler.odcs.vendors.measures import ROW_COUNT, surplus_rows
from vowlc.compiler.threshold import BETWEEN, NONE, NOT_BETWEEN, Condition, Threshold
from vowlc.grammar import yaml
from vowlc.grammar.source import Mistake

_COMPARISONS = {"greater_than": ">", "greater_than_or_equal": ">=", "less_than": "<", "less_than_or_equal": "<="}
_OPERATORS = {"must_be": "=", "must_not_be": "!=", **{f"must_be_{key}": op for key, op in _COMPARISONS.items()}}
_RANGES = {"must_be_between": BETWEEN, "must_be_not_between": NOT_BETWEEN}
_SOME = Threshold.of(">", 0)
_OWN_METRICS = ("metric_expression", "metric_query")
_FRESHNESS_CHECKS = ("freshness_in_minutes", "freshness_in_hours", "freshness_in_days")
_SHORTHANDS = {
    "no_missing_values": ("missing_count", NONE),
    "no_invalid_values": ("invalid_count", NONE),
    "no_duplicate_values": ("duplicate_count", NONE),
    "rows_exist": ("row_count", _SOME),
}


def version_3(arguments: Arguments) -> Translation:
    name, default = _SHORTHANDS.get(arguments.text("type"), (arguments.text("type"), None))
    if name in _OWN_METRICS:
        arguments.asked.add("metric")
        rule = metrics.own_metric(arguments, "expression", "query")
    elif name == "invalid_count" and "valid_values_reference_data" in arguments.fields:
        rule = _reference(arguments, "valid_values_reference_data")
    elif name in _FRESHNESS_CHECKS:
        rule = metrics.freshness(arguments, (), name.removeprefix("freshness_in_")[:-1])
    elif name in metrics.METRICS:
        rule = metrics.METRICS[name](arguments, ())
    else:
        supported = (*metrics.METRICS, *_SHORTHANDS, *_OWN_METRICS, *_FRESHNESS_CHECKS)
        raise metrics.create_unknown_check_error(name, name, arguments.fields.span("type"), supported)
    rule = arguments.filtered(rule, "filter")._replace(threshold=_threshold(arguments, default))
    arguments.finish(metrics.LABELS)
    return Translation(rule, table=arguments.home.table)


def version_4(name: str, arguments: Arguments) -> Translation:
    limits = arguments.child("threshold")
    as_percent = limits.choice("metric", {"count": False, "percent": True}, "count")
    read, default = VERSION_4[name]
    if as_percent and name not in ("missing", "invalid", "duplicate"):
        raise no_equal(f"`{name}` as a percentage has no equal here", limits.span)
    rule = arguments.filtered(read(arguments, as_percent), "filter")._replace(threshold=_threshold(limits, default))
    level = limits.text("level", "")
    limits.finish()
    arguments.finish((*metrics.LABELS, "store_failed_rows"))
    return Translation(rule, level, arguments.home.table)


def _reference(arguments: Arguments, key: str) -> Rule:
    target = arguments.child(key)
    return metrics.reference(arguments, arguments.column(), target.text("dataset"), target.text("column"), target.span)


def _threshold(arguments: Arguments, default: Threshold | None) -> Threshold:
    conditions = [Condition(op, (arguments.constant(key),)) for key, op in _OPERATORS.items() if key in arguments]
    for key, operator in _RANGES.items():
        if operator == BETWEEN and isinstance(arguments.fields.node.get(key), yaml.Mapping):
            ends = arguments.child(key)
            conditions += [Condition(op, (ends.constant(end),)) for end, op in _COMPARISONS.items() if end in ends]
            ends.finish()
        elif key in arguments:
            conditions.append(condition := Condition(operator, arguments.values(key)))
            if len(condition.operands) != 2 or condition.is_reversed:
                raise Mistake(f"`{key}` takes a lower and an upper bound", arguments.fields.span(key))
    bounds = [each.operands[0] for sign in "><" for each in conditions if each.operator[0] == sign]
    if len(bounds) == 2 and Condition(BETWEEN, tuple(bounds)).is_reversed:  # Soda reads this as "either".
        raise no_equal("bounds that exclude each other have no equal here", arguments.span)
    if threshold := Threshold(tuple(conditions)) if conditions else default:
        return threshold
    raise Mistake(
        "the check has nothing to compare with", arguments.span, "missing-operator", "add `must_be` or its like"
    )


VERSION_4: dict[str, tuple[Callable[[Arguments, bool], Rule], Threshold | None]] = {
    "row_count": (lambda a, _: ROW_COUNT, _SOME),
    "missing": (lambda a, as_percent: metrics.missing(a, (), as_percent=as_percent), NONE),
    "invalid": (lambda a, as_percent: metrics.invalid(a, (), as_percent=as_percent), NONE),
    "duplicate": (lambda a, as_percent: surplus_rows(a.columns(), as_percent=as_percent), NONE),
    "aggregate": (
        lambda a, _: a.choice("function", metrics.AGGREGATES, unsupported=unsupported.AGGREGATES)(a, ()),
        None,
    ),
    "failed_rows": (lambda a, _: metrics.failed_rows(a, "expression", "query"), NONE),
    "metric": (lambda a, _: metrics.own_metric(a, "expression", "query"), None),
}
