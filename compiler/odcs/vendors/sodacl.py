"""One check of SodaCL: a line such as `missing_count(email) < 5`, and the keys under it."""

import re
from collections.abc import Iterator
from functools import partial

from vowlc.compiler.ir import Age, Rule
from vowlc.compiler.odcs.vendors import soda_metrics as metrics
from vowlc.compiler.odcs.vendors.arguments import Arguments, Translation, no_equal
from vowlc.compiler.odcs.vendors.soda_contracts import VERSION_4
from vowlc.compiler.threshold import BETWEEN, NONE, NOT_BETWEEN, Condition, Constant, Threshold
from vowlc.grammar.source import Mistake, Span

_NUMBER = r"([-+]?(?:\d+\.?\d*|\.\d+)) ?%?"
_METRIC = re.compile(r"(\w+) ?(?:\(([^()]*)\))? ?(.*)")
_COMPARISON = re.compile(rf"(<=|>=|!=|<>|<|>|=) ?{_NUMBER}")
_RANGE = re.compile(rf"(not )?between ?([(\[]?) ?{_NUMBER} ?and ?{_NUMBER} ?([)\]]?)")
_REFERENCE = re.compile(r"values in \(?([^(),]+?)\)? must exist in (\S+?)(?: ?\(| )([^(),]+)\)?")
_OTHER_REFERENCE = re.compile(r"values in .+ must (not )?exist in .+")
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
_DURATION = re.compile(r"(?<![\d.])(?=\d{1,9}[dhm])(?:(\d{1,9})d)?(?:(\d{1,9})h)?(?:(\d{1,9})m)?")
_METRICS = metrics.METRICS | {"freshness": lambda a, columns: metrics.freshness(a, columns, "minute")}
_LONGEST_LINE = 2_000


def translate(line: str, span: Span, arguments: Arguments) -> Iterator[Translation]:
    """A check with both `fail` and `warn` is two."""
    line = " ".join(line.split())
    if len(line) > _LONGEST_LINE:
        raise Mistake(f"the check is longer than {_LONGEST_LINE:,} characters", span)
    rule, stated = _measure(line, span, arguments)
    read = partial(_threshold, is_age=isinstance(rule.measure, Age))
    rule = arguments.filtered(rule, "filter")
    thresholds = [("", read(stated, span))] if stated else []
    for level in ("fail", "warn"):
        if level in arguments:
            zone = " ".join(arguments.text(level).split()).removeprefix("when").strip()
            thresholds.append((level, read(zone, arguments.fields.span(level), is_inverse=True)))
    if not thresholds and stated is not None:
        raise Mistake(
            "the check has nothing to compare with", span, "missing-operator", "add a threshold, such as `= 0`"
        )
    arguments.finish(metrics.LABELS)
    for level, threshold in thresholds or [("", NONE)]:
        yield Translation(rule._replace(threshold=threshold), level, arguments.home.table)


def _measure(line: str, span: Span, arguments: Arguments) -> tuple[Rule, str | None]:
    """The rule, and the text of its threshold. That is None for a check that needs none."""
    home = arguments.home
    if line == "failed rows":
        return metrics.failed_rows(arguments, "fail_condition", "fail_query"), None
    if found := _REFERENCE.fullmatch(line):
        column = home.column_named(found[1].strip(), span)
        return metrics.reference(arguments, column, found[2], found[3].strip(), span), None
    found = _METRIC.fullmatch(line)
    name, listed, stated = found.groups("") if found else (line, "", "")
    own = f"{name}_expression", f"{name}_query"
    if any(key in arguments.fields for key in own):
        return metrics.own_metric(arguments, *own), stated
    if _OTHER_REFERENCE.fullmatch(line):
        raise no_equal(f"the check `{line}` has no equal here", span)
    if name == "values":
        raise Mistake("invalid reference check", span, help="write `values in (a) must exist in t (b)`")
    if name not in _METRICS:
        raise metrics.create_unknown_check_error(name, line, span, (*_METRICS, *VERSION_4, "failed rows"))
    columns = tuple(home.column_named(each.strip(), span) for each in listed.split(",")) if listed.strip() else ()
    return _METRICS[name](arguments, columns), stated


def _threshold(text: str, span: Span, *, is_age: bool, is_inverse: bool = False) -> Threshold:
    """`is_inverse` is for text that says which values are bad."""
    if is_age:
        text, durations = _DURATION.subn(_minutes, text)
        if not durations:
            raise Mistake("an age needs a unit, as in `1d6h` or `30m`", span)
    if found := _COMPARISON.fullmatch(text):
        operator = found[1].replace("<>", "!=")
        return Threshold.of(_OPPOSITE[operator] if is_inverse else operator, found[2])
    if found := _RANGE.fullmatch(text):
        negation, opening, low, high, closing = found.groups()
        ends, is_inside = (Constant(low), Constant(high)), bool(negation) == is_inverse
        if Condition(BETWEEN, ends).is_reversed:
            raise Mistake("the bounds of the range are reversed", span, "impossible-check", "swap them")
        if opening != "(" and closing != ")":
            return Threshold.of(BETWEEN if is_inside else NOT_BETWEEN, low, high)
        if is_inside:
            operators = ">" if opening == "(" else ">=", "<" if closing == ")" else "<="
            return Threshold(tuple(Condition(op, (end,)) for op, end in zip(operators, ends, strict=True)))
    if found or text.startswith(("same as ", "diff ")):
        raise no_equal(f"the threshold `{text}` has no equal here", span)
    raise Mistake(f"invalid threshold `{text}`", span, help="write a comparison or a range: `= 0`, `between 1 and 5`")


def _minutes(duration: re.Match[str]) -> str:
    days, hours, minutes = (int(part) for part in duration.groups("0"))
    return str((days * 24 + hours) * 60 + minutes)
