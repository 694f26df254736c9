"""Soda: finds each check of an implementation, and which table and notation it has."""

import re
from collections.abc import Iterator
from functools import partial

from vowlc.compiler.odcs.keys import reject_misspelling
from vowlc.compiler.odcs.vendors import soda_contracts, sodacl
from vowlc.compiler.odcs.vendors.arguments import Arguments, Home, Translation, attempt, no_equal
from vowlc.compiler.odcs.vendors.soda_metrics import spell
from vowlc.compiler.sql.reading import TABLE_PLACEHOLDERS
from vowlc.grammar import yaml
from vowlc.records import replace

_SECTIONS = ("checks", "for each ", "filter ", "configurations for ")
_OWN_TABLE = re.compile(rf"\$?\{{({'|'.join(TABLE_PLACEHOLDERS)})\}}")


def translate(node: yaml.Node, home: Home) -> Iterator[Translation]:
    if not isinstance(node, yaml.Mapping) or not any(key.startswith(_SECTIONS) for key in node.entries):
        yield from _checks(node, home)
        return
    # These change what the other sections mean.
    for key, _ in node.entries.values():
        if key.text.startswith("configurations for ") or key.text in ("filter", "variables"):
            raise no_equal(f"`{key.text}` has no equal here", key.span)
    for key, value in node.entries.values():
        yield from attempt(partial(_section, key, value, home))


def _section(key: yaml.Scalar, value: yaml.Node, home: Home) -> Iterator[Translation]:
    table = key.text.removeprefix("checks for ").strip()
    if key.text == "checks":
        return _checks(value, home)
    if table == key.text:
        section = " ".join(key.text.split()[:2])
        reject_misspelling(section, ("checks", "checks for", "for each"), key.span, "section")
    if table == key.text or table.endswith("]"):  # The name of a partition.
        raise no_equal(f"`{key.text}` has no equal here", key.span)
    return _checks(value, _moved(home, table, key))


def _moved(home: Home, name: str, written: yaml.Scalar) -> Home:
    table = home.table if _OWN_TABLE.fullmatch(name) else home.table_named(name, written.span)
    return home if table is home.table else replace(home, table=table, column=None)


def _checks(node: yaml.Node, home: Home) -> Iterator[Translation]:
    items = yaml.items(node)
    typed = [item for item in items if isinstance(item, yaml.Mapping) and "type" in item.entries]
    # In version 3 of Soda's contracts, a check takes these over from an earlier one.
    definers = [
        item for item in typed[:-1] if any(key.startswith(("missing_", "valid_", "invalid_")) for key in item.entries)
    ]
    if definers:
        raise no_equal("checks that share missing or valid values have no equal here; give each an entry", node.span)
    for item in items:
        yield from attempt(partial(_check, item, home))


def _check(node: yaml.Node, home: Home) -> Iterator[Translation]:
    if isinstance(node, yaml.Mapping) and "type" in node.entries:
        yield soda_contracts.version_3(Arguments.of(node, home, node.span, spell))
        return
    if isinstance(node, yaml.Sequence):
        yield from _checks(node, home)
        return
    entries = [(node, None)] if isinstance(node, yaml.Scalar) else list(node.entries.values())
    for key, value in entries:
        yield from attempt(partial(_keyed, key, value, home))


def _keyed(key: yaml.Scalar, value: yaml.Node | None, home: Home) -> Iterator[Translation]:
    if isinstance(value, yaml.Sequence):
        yield from _checks(value, _moved(home, key.text, key))
        return
    arguments = Arguments.of(value, home, key.span, spell)
    has_levels = any(level in arguments.fields for level in ("warn", "fail"))
    if key.text in soda_contracts.VERSION_4 and not has_levels:
        yield soda_contracts.version_4(key.text, arguments)
    else:
        yield from sodacl.translate(arguments.fields.expanded(key, "a check").text, key.span, arguments)
