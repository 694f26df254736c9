"""One description of a workload, from which come its data, its contract and the counts that a tool must find."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import yaml
from harness.scenario import Side
from harness.stored import fill_from_store
from peers.sides import all_sides

CONTRACT = "contract.odcs.yaml"
FLAGS = ("required", "unique", "primaryKey")
MACROS = """
CREATE MACRO pick(i, salt, n) AS (hash(i || salt) % n::UBIGINT)::BIGINT;
CREATE MACRO one_of(i, salt, choices) AS choices[1 + pick(i, salt, len(choices))];
CREATE MACRO uuid_of(i, salt) AS md5(i || salt)::UUID;
"""


@dataclass(frozen=True)
class Fault:
    """Each row whose number `i` is a multiple of `every` gets a value that breaks this rule, and no other."""

    rule: str
    value: str
    every: int

    def count(self, rows: int) -> int:
        """A duplicate is planted as a copy of the row before, so two rows take part."""
        return rows // self.every * (2 if self.rule in ("unique", "primaryKey") else 1)


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    value: str
    """DuckDB's SQL for row `i`, from 1. For an array it gives the length, and items see their position as `j`."""
    rules: dict[str, Any]
    """Flags, keys of `logicalTypeOptions`, `valid` for a list of values, and `to` for a relationship."""
    fault: Fault | None = None
    children: Sequence[Column] = ()
    """An object's fields, or an array's one item."""

    @property
    def sql(self) -> str:
        value = self.value
        if self.type == "object":
            value = f"struct_pack({', '.join(f'{child.name} := {child.sql}' for child in self.children)})"
        elif self.type == "array":
            value = f"list_transform(range({self.value}), lambda j: {self.children[0].sql})"
        return f"if(i % {self.fault.every} = 0, {self.fault.value}, {value})" if self.fault else value

    @property
    def odcs(self) -> dict[str, Any]:
        options = dict(self.rules)
        entry = {"name": self.name} if self.name else {}
        entry |= {"logicalType": self.type} | {flag: options.pop(flag) for flag in FLAGS if flag in options}
        if values := options.pop("valid", None):
            arguments = {"validValues": list(values)}
            entry["quality"] = [{"id": "valid", "metric": "invalidValues", "mustBe": 0, "arguments": arguments}]
        if parent := options.pop("to", None):
            entry["relationships"] = [{"to": parent}]
        if options:
            entry["logicalTypeOptions"] = options
        if self.type == "object":
            entry["properties"] = [child.odcs for child in self.children]
        elif self.type == "array":
            entry["items"] = self.children[0].odcs
        return entry

    def faults(self, parent: str) -> Iterator[tuple[str, Fault]]:
        path = f"{parent}.{self.name}" if self.name else f"{parent}[]"
        if self.fault:
            yield f"{path}.{self.fault.rule}", self.fault
        for child in self.children:
            yield from child.faults(path)


def column(name: str, type: str, value: str, fault: Fault | None = None, *, of=(), **rules: Any) -> Column:
    return Column(name, type, value, rules, fault, of)


def category(name: str, values: Sequence[str], fault: Fault | None = None, **rules: Any) -> Column:
    return column(name, "string", f"one_of(i, '{name}', {list(values)})", fault, valid=values, **rules)


@dataclass(frozen=True)
class Table:
    name: str
    rows: int
    columns: Sequence[Column]

    @property
    def sql(self) -> str:
        values = ", ".join(f"{each.sql} AS {each.name}" for each in self.columns)
        return f"SELECT {values} FROM range(1, {self.rows + 1}) AS t(i)"


def contract_of(tables: Sequence[Table]) -> dict[str, Any]:
    header = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "shape", "version": "1.0.0", "status": "active"}
    server = {"server": "parquet", "type": "local", "format": "parquet", "path": "./{model}.parquet"}
    schema = [{"name": table.name, "properties": [each.odcs for each in table.columns]} for table in tables]
    return header | {"servers": [server], "schema": schema}


def write_contract(path: Path, contract: dict[str, Any]) -> None:
    path.write_text(yaml.safe_dump(contract, sort_keys=False))


def write_data(tables: Sequence[Table], folder: Path) -> None:
    with duckdb.connect() as db:
        db.execute(MACROS)
        for table in tables:
            db.sql(table.sql).write_parquet(str(folder / f"{table.name}.parquet"))


def write_workload(folder: Path, tables: Sequence[Table]) -> None:
    """The counts come from arithmetic on the description, not from a query."""
    fill_from_store(folder, repr([MACROS, *((table.name, table.sql) for table in tables)]), partial(write_data, tables))
    write_contract(folder / CONTRACT, contract_of(tables))
    counts = {id: fault.count(t.rows) for t in tables for each in t.columns for id, fault in each.faults(t.name)}
    (folder / "expected.json").write_text(json.dumps(counts, indent=2))


def shape_sides(folder: Path, tables: Sequence[Table]) -> list[Side]:
    write_workload(folder, tables)
    return all_sides(folder, CONTRACT, "parquet")
