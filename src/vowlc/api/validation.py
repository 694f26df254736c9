"""`validate_data`."""

import dataclasses
import os
import warnings
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct, field

from vowlc.adapters import (
    BaseAdapter,
    FilterCondition,
    FrameAdapter,
    IbisAdapter,
    LocationAdapter,
    MultiSourceAdapter,
    create_adapter,
)
from vowlc.api.config import ValidationConfig, read_options, texts
from vowlc.api.contract import Contract, ContractLike, as_contract
from vowlc.api.delegation import Delegation
from vowlc.api.result import ValidationResult
from vowlc.api.sources import Routing
from vowlc.compiler.classification import propagate_classification
from vowlc.compiler.conditions import is_masked_condition
from vowlc.compiler.ir import Program, Table
from vowlc.compiler.odcs.servers import Server
from vowlc.compiler.options import Options
from vowlc.compiler.programs import is_called
from vowlc.errors import ArgumentValueError, ContractError, DataError, raising, wrong_type
from vowlc.records import replace
from vowlc.redaction import REDACTED, RedactionScope, redact
from vowlc.running import Run, Session
from vowlc.runtime import foreign
from vowlc.runtime.connection import ConnectionOptions
from vowlc.runtime.results import Report
from vowlc.runtime.trust import collect_trusted_hosts


def validate_data(
    contract: ContractLike,
    *,
    df: Any = None,
    adapter: BaseAdapter | MultiSourceAdapter | None = None,
    adapters: Mapping[str, Any] | MultiSourceAdapter | None = None,
    connection_str: str | os.PathLike[str] | None = None,
    spark_session: Any = None,
    config: ValidationConfig | None = None,
    allow_tables: Sequence[str] = (),
) -> ValidationResult:
    """Checks data against a contract. With no source, the contract's only local server is used."""
    if config is not None and not isinstance(config, ValidationConfig):
        raise wrong_type("config", config, "a ValidationConfig")
    config = dataclasses.replace(config or ValidationConfig())
    chosen = _adapter(df, adapter, adapters, connection_str, spark_session)
    loaded = as_contract(contract)
    routing = Routing(chosen, loaded.get_schema_names())
    allowed = (*config.allow_tables, *texts("allow_tables", allow_tables))
    options = read_options(
        config.variables, config.source_dialect, config.server, allowed, config.now, config.no_extra_columns
    )
    connection_options = ConnectionOptions(
        config.timeout, collect_trusted_hosts(config.trusted_hosts), config.enable_row_security
    )
    adapted = _Adapted(loaded, routing)
    scope = RedactionScope()
    with scope.activate(), Session() as session, raising(DataError):
        run = Run(
            options,
            routing.source(),
            config.select,
            strict=config.strict,
            connection_options=connection_options,
            session=session,
        )
        with raising(ArgumentValueError):
            report = run.check([adapted])
        session.release_snapshots()
        if report.problems:
            raise _error(report, has_source=chosen is not None or config.server is not None)
        report = adapted.delegation.run(report, session) + Report(notices=tuple(adapted.notices))
        for warning in adapted.warnings:
            warnings.warn(redact(warning), stacklevel=2)
        return ValidationResult(report.redact(), session, loaded, config, scope)


def _adapter(
    df: Any, adapter: Any, adapters: Any, connection_str: Any, spark_session: Any
) -> BaseAdapter | MultiSourceAdapter | None:
    if foreign.is_spark_frame(df):
        spark_session = None  # A frame knows its session.
    given = {"df": df, "adapter": adapter, "adapters": adapters}
    given |= {"connection_str": connection_str, "spark_session": spark_session}
    if len(names := [name for name, value in given.items() if value is not None]) > 1:
        raise ArgumentValueError(f"pass only one of {', '.join(given)}; {' and '.join(names)} were given")
    match names:
        case ["df"]:
            return FrameAdapter(df)
        case ["adapters"]:
            return adapters if isinstance(adapters, MultiSourceAdapter) else MultiSourceAdapter(adapters)
        case ["adapter"]:
            return adapter if isinstance(adapter, MultiSourceAdapter) else create_adapter(adapter)
        case ["connection_str"]:
            return LocationAdapter(connection_str)
        case ["spark_session"] if not foreign.is_session(spark_session):
            raise wrong_type("spark_session", spark_session, "a SparkSession")
        case ["spark_session"]:
            return IbisAdapter(spark_session)
    return None


def _error(report: Report, *, has_source: bool) -> Exception:
    problem = report.problems[0]
    if problem.span:
        return ContractError(str(problem))
    if has_source:
        return DataError(str(problem))
    return ArgumentValueError(f"{problem.message}; pass one of df, adapter, adapters, connection_str, spark_session")


class _Adapted(Struct):
    """A contract with what its adapters add: filters, and executors for custom rules."""

    contract: Contract
    routing: Routing
    delegation: Delegation = field(default_factory=Delegation)
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.contract.parsed.path

    @property
    def servers(self) -> Sequence[Server]:
        return self.contract.parsed.servers

    def lower(self, options: Options) -> Program:
        program = propagate_classification(self.contract.parsed.lower(options))
        self.routing.tables += program.tables
        slices = list(program.slices)
        for table in program.tables:
            if conditions := self._conditions(table):
                slices += [(table, each.keeps(table)) for each in conditions]
                self.notices.append(f"only a slice of {table.name} was checked: {_spelt(conditions, table)}")
        self.warnings += [
            f"there is a source for `{name}`, which is no table of the contract"
            for name in self.routing.named
            if not any(is_called(table, name) for table in program.tables)
        ]
        checks = [self.delegation.take(c, self.routing.adapter_of(c.table)) if c.table else c for c in program.checks]
        return replace(program, checks=tuple(checks), slices=tuple(slices))

    def _conditions(self, table: Table) -> list[FilterCondition]:
        adapter = self.routing.adapter_of(table)
        return [
            condition
            for glob, conditions in (adapter.filter_conditions.items() if adapter else ())
            if is_called(table, glob) or any(fnmatchcase(n.lower(), glob.lower()) for n in (table.name, table.physical))
            for condition in conditions
        ]


def _spelt(conditions: Sequence[FilterCondition], table: Table) -> str:
    def format_condition(condition: FilterCondition) -> str:
        is_masked = is_masked_condition(table, condition.keeps(table))
        return f"{condition.field} {condition.operator} {REDACTED}" if is_masked else str(condition)

    return " and ".join(map(format_condition, conditions))
