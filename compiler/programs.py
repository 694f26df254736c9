"""Passes over whole programs: merging them, choosing checks, and narrowing tables."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from vowlc.compiler import ir
from vowlc.compiler.classification import propagate_classification
from vowlc.compiler.ir import Check, Program
from vowlc.compiler.options import Options
from vowlc.compiler.sql.reading import read_condition
from vowlc.compiler.sql.references import Declared
from vowlc.grammar.source import Excerpt, Mistake
from vowlc.grammar.spelling import did_you_mean
from vowlc.records import replace


class Numbering:
    """Gives a repeated id `_2`, `_3`, in the order that it meets them."""

    def __init__(self) -> None:
        self._last: dict[str, int] = {}

    def __call__(self, checks: Iterable[Check]) -> tuple[Check, ...]:
        return tuple(check if (id := self._free(check.id)) == check.id else replace(check, id=id) for check in checks)

    def _free(self, wanted: str) -> str:
        id = wanted
        while id in self._last:
            self._last[wanted] += 1
            id = f"{wanted}_{self._last[wanted]}"
        self._last[id] = 1
        return id


def merge(programs: Sequence[Program], numbering: Numbering) -> Program:
    merged = Program(
        numbering(check for program in programs for check in program.checks),
        tuple(table for program in programs for table in program.tables),
        tuple(each for program in programs for each in program.slices),
    )
    return propagate_classification(merged)


def selects(glob: str, id: str) -> bool:
    """An id such as `tags[].pattern` selects itself, and `orders` selects `orders.*`."""
    glob = glob.replace("[]", "[[]]")
    return fnmatchcase(id, glob) or fnmatchcase(id, f"{glob}.*")


def sliced(program: Program, conditions: Mapping[str, Sequence[str]], options: Options) -> Program:
    """Narrows each table that is named to the rows that meet all of its conditions."""
    slices = list(program.slices)
    grammars = (options.source_grammar,) if options.source_grammar else (options.target_grammar or "duckdb", "postgres")
    for name, texts in conditions.items():
        for table in (each for each in program.tables if is_called(each, name)):
            for text in texts:
                sql = read_condition(Excerpt.named("--where", text), table.name, grammars, options.variables)
                slices.append((table, ir.Holds(Declared([table]).admit(sql))))
    return replace(program, slices=tuple(slices))


def is_called(table: ir.Table, name: str) -> bool:
    return name.lower() in (table.name.lower(), table.physical.lower())


def require_tables(option: str, names: Iterable[str], tables: Sequence[ir.Table]) -> None:
    for name in names:
        if not any(is_called(table, name) for table in tables):
            known = list(dict.fromkeys(table.name for table in tables))
            help = did_you_mean(name, known) or f"the tables are {', '.join(known[:20])}"
            raise Mistake(f"{option} names `{name}`, which is no declared table", help=help)
