"""The `run` job, for the command line and the Python API alike: inputs and data in, a report out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from msgspec import field

from vowlc.compiler import programs
from vowlc.compiler.assumptions import adjusted, reconcile
from vowlc.compiler.catalog import Catalog, StoredTable
from vowlc.compiler.classification import has_masked_columns, is_masked_column
from vowlc.compiler.conditions import is_masked_condition, mask_conditions
from vowlc.compiler.inputs import Input
from vowlc.compiler.ir import Program, Table
from vowlc.compiler.options import Options
from vowlc.compiler.plan import Plan
from vowlc.compiler.planner.binding import Binder
from vowlc.compiler.planner.layout import Layout, lay_out
from vowlc.compiler.reads import typed_by_use
from vowlc.compiler.selection import select_plan_checks, select_program_checks
from vowlc.dialects import trees as t
from vowlc.empty_tables import list_empty_table_notices
from vowlc.fragments import prune_fragments
from vowlc.grammar.source import Mistake
from vowlc.records import Record, replace
from vowlc.redaction import register_partition_mask
from vowlc.runtime.connection import Connection, ConnectionOptions, EngineError
from vowlc.runtime.execution import Progress, execute
from vowlc.runtime.results import Report, Result
from vowlc.runtime.samples import list_sample_notices, with_rows
from vowlc.runtime.sources import DataSource, add_server_options, server_source

if TYPE_CHECKING:
    import pyarrow as pa


class Share(Record):
    """The part of a run that one connection served."""

    results: Sequence[Result]
    connection: Connection
    binder: Binder | None  # None under a stored plan.
    given_rows: Mapping[str, pa.Table] = field(default_factory=dict)  # By check id, from a user's own executor.


class Session(ExitStack):
    """Keeps a run's connections open, so that rows can be read after the verdicts."""

    def __init__(self) -> None:
        super().__init__()
        self.shares: list[Share] = []
        self.connections: list[Connection] = []

    def release_snapshots(self) -> None:
        """End the run's transactions. Rows that are read later come from the current data."""
        for connection in self.connections:
            connection.release_snapshot()


class Run(Record):
    options: Options = field(default_factory=Options)
    source: DataSource | None = None  # With none, each contract's own server.
    select: Sequence[str] = ()
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)
    strict: bool = False
    optimize: bool = True
    connection_options: ConnectionOptions = field(default_factory=ConnectionOptions)
    show_rows: int = 0
    wants_examples: bool = False
    progress: Progress | None = None
    session: Session | None = None
    masks_conditions: bool = False  # Whether the SQL is only printed, so `where` must not show masked values.

    def check(self, inputs: Iterable[Input | Mistake]) -> Report:
        return self.visit(inputs, lambda layout, connection: self.report(layout.plan(), connection, layout.binder))

    def visit(self, inputs: Iterable[Input | Mistake], act: Callable[[Layout, Connection], Report]) -> Report:
        """Compiles the inputs of each source against its catalog, and acts while its connection is open."""
        report, numbering, seen = Report(), programs.Numbering(), []
        for group in self._by_source(inputs):
            if isinstance(group, Mistake):
                report += Report(problems=(group,))
                continue
            source, members = group
            try:
                with self._connected(source) as connection:
                    seen.append(program := self.lower(members, connection, numbering))
                    programs.require_tables("--data", source.tables, program.tables)
                    report += _joined([act(*each) for each in self.layouts(program, connection)], program)
            except (Mistake, EngineError) as error:
                report += Report(problems=(error if isinstance(error, Mistake) else Mistake(str(error)),))
        if not report.problems:
            programs.require_tables("--where", self.where, [table for each in seen for table in each.tables])
            self._require_selected([check.id for each in seen for check in each.checks])
        return report

    def check_plan(self, plan: Plan) -> Report:
        if self.where:
            raise Mistake("a plan's SQL is fixed, so `--where` needs the contract")
        if any(self.options.window):
            raise Mistake("a plan's SQL is fixed", help="give `--start` and `--end` to `vowlc compile`")
        if self.source is None:
            raise Mistake("a plan holds no servers", help="say where the data is with `--data`")
        plan = adjusted(plan, self.options)
        self._require_selected([check.id for check in plan.checks])
        programs.require_tables("--data", self.source.tables, list(plan.assumed))
        with self._connected(self.source) as connection:
            if connection.dialect.name != plan.dialect:
                raise Mistake(f"the plan is for {plan.dialect}, and the data is in {connection.dialect.name}")
            _register_partition_masks(list(plan.assumed))
            catalog = connection.catalog_as_assumed(plan.assumed)
            plan = reconcile(select_plan_checks(plan, self.select), connection.dialect, catalog)
            report = self.report(plan, connection)
            binder = Binder(Program((), tuple(plan.assumed)), connection.dialect, catalog)
            return report + Report(notices=tuple(list_empty_table_notices(report.results, binder, connection)))

    def lower(self, inputs: Sequence[Input], connection: Connection, numbering: programs.Numbering) -> Program:
        options = self._get_options(connection)
        program = programs.merge([each.lower(options) for each in inputs], numbering)
        _register_partition_masks(program.tables)
        masked_where = mask_conditions(program, self.where, options)
        return programs.sliced(program, masked_where if self.masks_conditions else self.where, options)

    def lay_out(self, program: Program, connection: Connection) -> Layout:
        """For one source."""
        program, catalog = self._catalog(program, connection)
        return self._plan(program, connection, catalog)

    def layouts(self, program: Program, connection: Connection) -> Iterator[tuple[Layout, Connection]]:
        """A layout for each connection that has checks to run."""
        if not connection.has_several_sources:
            return iter([(self.lay_out(program, connection), connection)])
        from vowlc.spanning import share_out

        program, catalog = self._catalog(program, connection)
        return share_out(program, connection, catalog, self._plan)

    def report(self, plan: Plan, connection: Connection, binder: Binder | None = None) -> Report:
        results = execute(plan, connection, strict=self.strict, in_turn=not self.optimize, progress=self.progress)
        results = [
            replace(each, message=f"{each.message}; {remark}")
            if each.is_unmet and (remark := connection.remark(each.check))
            else each
            for each in results
        ]
        if self.show_rows:
            results = with_rows(results, connection, self.show_rows)
        elif self.wants_examples and connection.is_local:
            from vowlc.examples import with_examples

            results = with_examples(results, connection, binder)
        if binder:
            results = _hide_masked_conditions(results, binder.program)
        if self.session:
            self.session.shares.append(Share(results, connection, binder))
        notices = self._list_row_notices(results, connection, binder) if binder else ()
        return Report(tuple(results), notices=(*notices, *connection.notices, *list_sample_notices(results)))

    def _list_row_notices(self, results: Sequence[Result], connection: Connection, binder: Binder) -> Iterator[str]:
        tables = {table for result in results for table in result.check.reads}
        for name, conditions in mask_conditions(binder.program, self.where, self._get_options(connection)).items():
            if any(programs.is_called(table, name) for table in tables):
                yield f"only a slice of {name} was checked: {' and '.join(conditions)}"
        yield from list_empty_table_notices(results, binder, connection)

    def _get_options(self, connection: Connection) -> Options:
        return replace(self.options, target_grammar=connection.grammar, namespace=connection.namespace)

    @contextmanager
    def _connected(self, source: DataSource) -> Iterator[Connection]:
        with ExitStack() as own:
            connection = (self.session or own).enter_context(closing(source.connect(self.connection_options)))
            if self.session:
                self.session.connections.append(connection)
            yield connection

    def _catalog(self, program: Program, connection: Connection) -> tuple[Program, Catalog]:
        program = select_program_checks(program, self.select)
        connection.foresee(program)
        if self.progress:
            self.progress("reading the tables")
        return program, connection.catalog(_wanted(program))

    def _plan(self, program: Program, connection: Connection, catalog: Catalog) -> Layout:
        catalog = prune_fragments(program, connection, catalog)
        binder = Binder(program, connection.dialect, catalog)
        for table in program.tables:
            if (query := connection.definition(table)) and isinstance(catalog[table], StoredTable):
                binder.table(table).query = partial(t.verbatim, query)
        return lay_out(binder, optimize=self.optimize, scans_at_once=connection.scans_at_once)

    def _by_source(self, inputs: Iterable[Input | Mistake]) -> Iterator[tuple[DataSource, list[Input]] | Mistake]:
        groups: dict[DataSource, list[Input]] = {}
        given, server, variables = self.source, self.options.server, self.options.variables
        for each in inputs:
            try:
                if isinstance(each, Mistake):
                    raise each
                if given:  # All inputs share it, each with the parse options of its own tables.
                    given = add_server_options(given, each, server, variables)
                groups.setdefault(self.source or server_source(each, server, variables), []).append(each)
            except Mistake as mistake:
                yield mistake
        yield from ((given or source, members) for source, members in groups.items())

    def _require_selected(self, ids: Sequence[str]) -> None:
        for glob in self.select:
            if not any(programs.selects(glob, id) for id in ids):
                raise Mistake(f"`--select {glob}` matches no check", help=f"ids look like `{ids[-1]}`" if ids else "")


def _register_partition_masks(tables: Sequence[Table]) -> None:
    for table in filter(has_masked_columns, tables):
        register_partition_mask(partial(is_masked_column, table))


def _hide_masked_conditions(results: Sequence[Result], program: Program) -> list[Result]:
    tables = {table for table, condition in program.slices if is_masked_condition(table, condition)}
    return [replace(r, hides_sql=True) if tables and not tables.isdisjoint(r.check.reads) else r for r in results]


def _joined(shares: Sequence[Report], program: Program) -> Report:
    if len(shares) == 1:
        return shares[0]
    whole = sum(shares, Report())
    places = {check.id: n for n, check in enumerate(program.checks)}
    results = sorted(whole.results, key=lambda result: places[result.check.id])
    return replace(whole, results=tuple(results), notices=tuple(dict.fromkeys(whole.notices)))


def _wanted(program: Program) -> dict[Table, set[str]]:
    """The program's tables, once each, with the columns of every contract that declares them."""
    used = typed_by_use(program)
    merged: dict[Table, Table] = {}
    for table in program.tables:
        merged[table] = replace(table, columns=merged[table].columns + table.columns) if table in merged else table
    return {merged[table]: used[table] for table in merged}
