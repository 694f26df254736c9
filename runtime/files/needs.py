"""What the checks of a run will ask of the data, so that no more of it is loaded."""

from vowlc.compiler import ir
from vowlc.compiler.comparisons import Comparison, collect_comparisons
from vowlc.compiler.ir import Column, Program, Table, UserSql
from vowlc.compiler.reads import mentioned, parts, reads
from vowlc.compiler.sql.shape import is_plain_scan
from vowlc.compiler.statistic import Statistic
from vowlc.dialects.types import NESTED
from vowlc.records import Record


class Needs(Record):
    # For each table that is read: the columns, in lower case, of the checks that do not join its one scan.
    revisited: dict[Table, set[str]]
    type_checks: dict[str, tuple[Table, Column]]  # By id.
    comparisons: dict[Table, dict[str, Comparison]]

    @staticmethod
    def of(program: Program) -> Needs:
        needs = Needs({}, {}, collect_comparisons(program))
        for check in program.checks:
            read = reads(check)
            queries = [*parts(check.measure, UserSql), *(table.query for table in read if table.query)]
            is_alone = any(parts(check.measure, (ir.Duplicates, ir.Orphans, Statistic)))
            is_alone |= not all(is_plain_scan(query.sql.tree) for query in queries)
            for table, columns in read.items():
                names = needs.revisited.setdefault(table, set())
                if is_alone:
                    names.update((column.physical.lower() for column in columns), *map(mentioned, queries))
            if isinstance(check.measure, ir.WrongType) and check.table and _is_flat(check.measure.column):
                needs.type_checks[check.id] = (check.table, check.measure.column)
        for table, predicate in program.slices:
            if table in needs.revisited:
                needs.revisited[table].update(column.physical.lower() for column in parts(predicate, Column))
                for query in parts(predicate, UserSql):
                    needs.revisited[table] |= mentioned(query)
                    needs.revisited.update({each: set() for each in query.reads if each not in needs.revisited})
        return needs


def _is_flat(column: Column) -> bool:
    return column.inside is None and column.type not in NESTED
