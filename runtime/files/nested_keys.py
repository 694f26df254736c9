"""Finds keys inside JSON values that differ from a declared field only in case, and so would be read as absent."""

import json

from vowlc.compiler.ir import Column, Step, Table
from vowlc.runtime.files.sql import identifier, literal


def build_key_variant_probes(table: Table, names: set[str]) -> dict[Column, str]:
    """Return a condition for each declared object that is true if it has a field only under a variant of its key.

    `names` are those of the stored columns, in lower case.
    """
    fields: dict[Column, list[str]] = {}
    for column in table.nested:
        if column.inside and column.inside.step is Step.FIELD:
            fields.setdefault(column.inside.parent, []).append(column.inside.field)
    return {
        parent: _build_probe(parent, keys)
        for parent, keys in fields.items()
        if parent.lineage[0].physical.lower() in names
    }


def _build_probe(parent: Column, keys: list[str]) -> str:
    root, *descendants = parent.lineage
    steps = [column.inside for column in descendants if column.inside]
    wildcards = {Step.ITEM: "[*]", Step.KEY: ".*", Step.VALUE: ".*"}
    path = "$" + "".join(wildcards.get(step) or f".{json.dumps(field, ensure_ascii=False)}" for _, step, field in steps)
    objects = f"json_keys({identifier(root.physical)}, {literal(path)})"
    if not parent.is_repeated:
        objects = f"[{objects}]"
    declared = f"[{', '.join(map(literal, dict.fromkeys(keys)))}]"
    is_absent = "NOT list_contains(keys, field)"
    absent = f"list_transform(list_filter({declared}, lambda field: {is_absent}), lambda field: lower(field))"
    others = f"list_filter(keys, lambda key: NOT list_contains({declared}, key))"
    has_variant = f"list_has_any({absent}, list_transform({others}, lambda key: lower(key)))"
    return f"TRY(list_bool_or(list_transform({objects}, lambda keys: {has_variant})))"  # A cell may be invalid JSON.
