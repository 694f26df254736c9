"""The report as one page that needs no other file and no network."""

from base64 import b64encode
from collections import Counter
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from vowlc.compiler.ir import Status
from vowlc.dialects.types import by_name
from vowlc.grammar.source import printable
from vowlc.runtime.reports import finding
from vowlc.runtime.results import Report, Result
from vowlc.runtime.values import cell

_PAGE = Path(__file__).with_name("page")
_WORST_FIRST = (Status.FAILED, Status.ERROR, Status.WARNED, Status.SKIPPED, Status.PASSED)
_VERDICTS = {
    Status.PASSED: "Passed",
    Status.WARNED: "Passed with warnings",
    Status.FAILED: "Failed",
    Status.ERROR: "Could not be fully checked",
}
# For rules that state no `dimension`, by the keyword that ends their id.
_USUAL_DIMENSIONS = by_name(
    {
        "completeness": ("present", "required", "nullValues", "missingValues", "rowCount", "not_null"),
        "uniqueness": ("unique", "primaryKey", "duplicateValues", "uniqueItems", "unique_values"),
        "consistency": ("relationship",),
        "timeliness": ("latency", "retention"),
        "conformity": (
            *("type", "physicalType", "pattern", "format", "enum", "invalidValues", "multipleOf", "extraColumns"),
            *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
            *("minLength", "maxLength", "minItems", "maxItems"),
        ),
    }
)


def render(report: Report) -> str:
    template, style, script = ((_PAGE / name).read_text("utf-8") for name in ("report.html", "style.css", "filter.js"))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(
        cell=cell, finding=finding, printable=printable, sql=_sql, table=_table, dimension=_dimension
    )
    page = environment.from_string(template).render(
        report=report,
        verdict=_VERDICTS[report.status],
        statuses=_WORST_FIRST,
        paths=list(dict.fromkeys(result.check.place.path for result in report.results)),
        results=sorted(report.results, key=lambda result: _WORST_FIRST.index(result.status)),
        charts={"table": _bars(report, _table), "dimension": _bars(report, _dimension)},
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    # Whatever encoding the terminal or the redirection has, these bytes mean the same.
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"


def _bars(report: Report, group_of: Callable[[Result], str]) -> list[tuple[str, Counter[Status]]]:
    groups: dict[str, Counter[Status]] = {}
    for result in report.results:
        groups.setdefault(group_of(result), Counter())[result.status] += 1
    return sorted(groups.items(), key=lambda group: [-group[1][status] for status in _WORST_FIRST])


def _table(result: Result) -> str:
    return next(iter(result.check.tables), "(contract)")


def _dimension(result: Result) -> str:
    rule = result.check.id.rpartition(".")[2]
    return result.check.dimension or _USUAL_DIMENSIONS.get(rule, "other")


def _sql(result: Result) -> str:
    return result.format_sql(result.check.sql) or ""
