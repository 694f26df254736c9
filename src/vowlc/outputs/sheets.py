"""Failing rows in three forms: by check, consolidated, and marked on their table."""

from collections.abc import Iterator, Sequence
from functools import reduce

from vowlc.compiler import ir
from vowlc.compiler.classification import build_mask, has_masked_columns
from vowlc.compiler.planner.binding import Blocked, BoundTable
from vowlc.compiler.planner.masking import list_visible_columns
from vowlc.compiler.planner.predicates import Conditions
from vowlc.compiler.planner.scope import Scope
from vowlc.dialects.errors import Unsupported
from vowlc.grammar.source import Mistake
from vowlc.outputs import CheckInfo
from vowlc.outputs.failing import FailingRows, failing_rows, marked_table
from vowlc.outputs.outcomes import Outcome
from vowlc.records import Record
from vowlc.running import Share
from vowlc.runtime.rows import batches as rows
from vowlc.runtime.rows.annotation import annotated
from vowlc.runtime.rows.batches import Batches
from vowlc.runtime.rows.consolidation import consolidate
from vowlc.runtime.rows.writers import masked


class Truncated(Mistake):
    """Annotating under the cap would pass off failing rows as good ones."""


class Sheet(Record):
    """Read its batches before asking for the next sheet."""

    name: str
    batches: Batches
    visible: frozenset[str] | None  # If set, the names in lower case of the columns that hold nothing classified.
    labels: tuple[str, ...]  # The columns that vowlc added. A column of the data with such a name is renamed.
    is_residue: bool = False

    def mask_batches(self) -> Batches:
        if self.visible is None:
            return self.batches
        return masked(self.batches, build_mask(self.visible.union(self.labels)))


class Sheets(Record):
    outcomes: Sequence[Outcome]
    chosen: Sequence[Outcome]  # Those whose rows are wanted.
    cap: int | None = None  # The most rows of one check.

    def by_check(self) -> Iterator[Sheet]:
        with FailingRows(self._failing, self.cap) as failing:
            for each in self._failing:
                labels = {"check_id": each.id, "tables_in_query": each.tables}
                yield Sheet(each.key, rows.labelled(failing.of(each), labels), _visible([each]), tuple(labels))

    def consolidated(self) -> Iterator[Sheet]:
        groups: dict[str, dict[str, Outcome]] = {}
        for each in self._failing:
            groups.setdefault(each.tables, {})[each.id] = each
        with FailingRows(self._failing, self.cap) as failing:
            for tables, group in groups.items():
                shapes = consolidate((id, failing.of(each)) for id, each in group.items())
                for n, (ids, batches) in enumerate(shapes, 1):
                    labelled = rows.labelled(batches, {"tables_in_query": tables})
                    name, visible = tables if n == 1 else f"{tables}__{n}", _visible([group[id] for id in ids])
                    yield Sheet(name, labelled, visible, ("check_ids", "tables_in_query"))

    def annotated(self, preset: CheckInfo) -> Iterator[Sheet]:
        """Each table that has a source, then the residues."""
        left = {each.id: each for each in self._failing}
        tables = list(self._tables())
        mergeable = {
            id(bound): [e for e in left.values() if _get_marked_table(e) is bound.table] for bound, _ in tables
        }
        names = rows.distinct([bound.table.name for bound, _ in tables])
        for name, (bound, share) in zip(names, tables, strict=True):
            merged = {each.id: each for each in mergeable[id(bound)]}
            marked = marked_table(bound.table, share, merged)
            items = {id: each.info(preset) for id, each in merged.items()}
            yield Sheet(name, annotated(marked, items), _get_visible_names(bound), ("check_info",))
            for each in (each for each in merged.values() if each.id not in marked.unmatched and not _is_residue(each)):
                self._require_whole(left.pop(each.id))
        for each in left.values():
            labels = {"check_info": f"[{each.info(preset)}]", "tables_in_query": each.tables}
            yield Sheet(
                each.key, rows.labelled(failing_rows(each, self.cap), labels), _visible([each]), tuple(labels), True
            )

    @property
    def _failing(self) -> list[Outcome]:
        return [each for each in self.chosen if each.has_rows]

    def _tables(self) -> Iterator[tuple[BoundTable, Share]]:
        """Each table where its own checks ran."""
        seen: set[int] = set()
        for each in self.outcomes:
            if each.check is None or each.share.binder is None:
                raise Mistake("a plan holds no row predicates to annotate with", help="run the contract itself")
            table = each.check.table
            if table is not None and id(table) not in seen and len(each.result.check.reads) == 1:
                seen.add(id(table))
                try:
                    bound = each.share.binder.table(table)
                    Conditions(Scope(bound)).slices()
                except Blocked, Unsupported, Mistake:
                    continue  # The table or its filter cannot be read, and its checks say why.
                yield bound, each.share

    def _require_whole(self, outcome: Outcome) -> None:
        if self.cap is not None and outcome.row_count > self.cap:
            raise Truncated(
                f"{outcome.id} has {outcome.row_count:,} failing rows, and max_failed_rows is {self.cap}",
                help='annotated output marks every row, so use max_failed_rows=-1, or output_mode="failed_rows"',
            )


def _get_marked_table(outcome: Outcome) -> ir.Table | None:
    """Return the check's own table or, for a query that does not read it, the first table that the query reads."""
    if outcome.check is None:
        return None
    measure, table = outcome.check.measure, outcome.check.table
    query_tables = measure.query.reads if isinstance(measure, ir.Query) else ()
    return query_tables[0] if query_tables and table not in query_tables else table


def _is_residue(outcome: Outcome) -> bool:
    """Whether the rows are listed as well as marked, because they have columns of another table."""
    is_foreign_key = outcome.check is not None and isinstance(outcome.check.measure, ir.Orphans)
    return len(outcome.result.check.reads) > 1 and not is_foreign_key


def _get_visible_names(bound: BoundTable) -> frozenset[str] | None:
    return frozenset(map(str.lower, list_visible_columns(bound))) if has_masked_columns(bound.table) else None


def _visible(outcomes: Sequence[Outcome]) -> frozenset[str] | None:
    def of(each: Outcome) -> frozenset[str] | None:
        planned = each.result.check
        if each.id in each.share.given_rows and each.share.binder:
            table = next(iter(planned.reads))
            try:
                return _get_visible_names(each.share.binder.table(table))
            except Blocked:  # An executor may have rows of a table that vowlc cannot read.
                return frozenset() if has_masked_columns(table) else None
        return None if planned.visible is None else frozenset(name.lower() for name in planned.visible)

    limits = [names for names in map(of, outcomes) if names is not None]
    return reduce(frozenset.intersection, limits) if limits else None
