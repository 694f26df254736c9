"""`type: custom`: any built-in audit under `engine: vowlc`, and the rules of other tools."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from vowlc.compiler.builtins.calls import find_builtin, is_blocking, read_call
from vowlc.compiler.ir import Check, NotRun
from vowlc.compiler.odcs.fields import Fields
from vowlc.compiler.odcs.keys import reject_misspelling
from vowlc.compiler.odcs.quality import WARNINGS, SqlContext, read_threshold
from vowlc.compiler.odcs.site import Site
from vowlc.compiler.odcs.vendors import dqx, great_expectations, soda
from vowlc.compiler.odcs.vendors.arguments import Home, Translation, attempt, no_equal
from vowlc.compiler.odcs.vendors.embedded import embedded_yaml
from vowlc.compiler.sql.reading import PLACEHOLDERS
from vowlc.compiler.variables import expand
from vowlc.grammar import yaml
from vowlc.grammar.audit import parse_call
from vowlc.grammar.source import Mistake
from vowlc.records import replace

_ENGINES = ("vowlc", "soda", "greatExpectations", "dqx")
_VENDORS: dict[str, Callable[[yaml.Node, Home], Iterable[Translation]]] = {
    "soda": soda.translate,
    "sodacl": soda.translate,
    "greatexpectations": great_expectations.translate,
    "gx": great_expectations.translate,
    "dqx": dqx.translate,
}


def custom_checks(name: str, entry: Fields, site: Site, context: SqlContext) -> Iterator[Check]:
    """One for each check that the entry holds, and never none."""
    assert site.table is not None
    for rule, level, table in attempt(partial(_translate, entry, Home(site.table, site.column, context))):
        owner = site if table is None or table is site.table else replace(site, table=table, column=None)
        yield replace(owner.stated(name, entry.node.span, rule), is_blocking=level.lower() not in WARNINGS)


def _translate(entry: Fields, home: Home) -> list[Translation]:
    engine = re.sub(r"[-_ ]", "", entry.label("engine").lower())
    node, span = entry.node.get("implementation"), entry.span("implementation")
    if engine == "vowlc":
        found = [_builtin(node, entry, home)]
    elif engine in _VENDORS:
        parsed = embedded_yaml(node) if isinstance(node, yaml.Scalar) else node
        found = list(_VENDORS[engine](parsed, home)) if parsed else []
    elif not engine:
        raise Mistake("a custom rule needs an `engine`", entry.node.span, help=f"choose from {', '.join(_ENGINES)}")
    else:
        reject_misspelling(entry.label("engine"), _ENGINES, entry.span("engine"), "engine", cutoff=0.75)
        raise no_equal(f"rules for the engine `{entry.label('engine')}` are not run", entry.node.span)
    if not found:
        raise Mistake("the rule's `implementation` holds no check", span)
    stated = read_threshold(entry)
    if stated and any(stated != each.rule.threshold for each in found if not isinstance(each.rule.measure, NotRun)):
        raise Mistake(
            "a custom rule's threshold belongs in its `implementation`", entry.node.span, help="move it there"
        )
    return found


def _builtin(node: yaml.Node | None, entry: Fields, home: Home) -> Translation:
    if not isinstance(node, yaml.Scalar) or not node.text.strip():
        help = "such as `z_score(column := age, threshold := 3)`"
        raise Mistake("`engine: vowlc` needs an `implementation`, as text", entry.span("implementation"), help=help)
    call = parse_call(expand(node.excerpt, entry.variables, keep=PLACEHOLDERS), home.subject.grammar)
    if call.mistake:
        raise call.mistake
    if not is_blocking(call):
        cause = "in a contract, a rule's `severity` says whether it blocks"
        raise Mistake(cause, call.span, "bad-audit-argument", "write `severity: warning` instead")
    return Translation(read_call(call, find_builtin(call.name), home.subject))
