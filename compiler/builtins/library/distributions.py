"""Distributions of two columns."""

from sqlglot import exp

from vowlc.compiler import ir
from vowlc.compiler.builtins.registry import Column, Flag, Number, bad_argument, statistical
from vowlc.compiler.builtins.windows import over
from vowlc.compiler.ir import Rule
from vowlc.compiler.statistic import Relation, Statistic
from vowlc.compiler.threshold import Threshold
from vowlc.dialects import trees as t
from vowlc.dialects.trees import Expr

_SHARE_FOR_NONE = "0.0001"


@statistical
def kl_divergence(
    *, column: Column | None = None, target_column: Column, threshold: Number, source_column: Column | None = None
) -> Rule:
    """The symmetrised Kullback-Leibler divergence of two columns is at most `threshold`.

    The value is the sum of (p - q) ln(p / q) over the distinct values, where p and q are shares among each column's
    values, NULL aside. A share of 0 is taken as 0.0001. `source_column` is another name for `column`.
    """
    column = _either("column", column, "source_column", source_column)
    says = f"the divergence of {column.name} from {target_column.name}"
    return Rule(_Divergence(column, target_column), says, Threshold.of("<=", threshold))


@statistical
def chi_square(
    *,
    column: Column | None = None,
    target_column: Column | None = None,
    critical_value: Number,
    column_a: Column | None = None,
    column_b: Column | None = None,
    dependent: Flag | None = None,
) -> Rule:
    """Pearson's statistic for two columns is at most `critical_value` or, if they are to be `dependent`, above it.

    The value is the statistic over the whole table of counts, empty cells included, with no continuity correction.
    Rows with a NULL are left out. With `column_a` and `column_b`, which are SQLMesh's names for `column` and
    `target_column`, `dependent` is true unless it is given.
    """
    first = _either("column", column, "column_a", column_a)
    second = _either("target_column", target_column, "column_b", column_b)
    operator = ">" if (column_a is not None if dependent is None else dependent) else "<="
    says = f"the chi-square statistic of {first.name} and {second.name}"
    return Rule(_ChiSquare(first, second), says, Threshold.of(operator, critical_value))


def _either(name: str, column: Column | None, other_name: str, other: Column | None) -> Column:
    if column and other and column != other:
        raise bad_argument(f"`{name}` and `{other_name}` are one parameter", "keep one of them")
    if (given := column or other) is None:
        raise bad_argument(f"the argument `{name}` is missing")
    return given


def _sum(value: Expr) -> Expr:
    return t.call("SUM", value)


class _Divergence(Statistic):
    column: ir.Column
    target: ir.Column

    def query(self, rows: Relation) -> Expr:
        dialect = rows.dialect

        def counted(key: Expr, side: str) -> Expr:
            keyed = rows.select([t.named(key, "k0")], t.not_null(key))
            counts = [t.named(dialect.count_rows() if each == side else t.number(0), each) for each in "ab"]
            return t.select([t.ref("k", "k0"), *counts], t.derived(keyed, "k"), group_by=[t.ref("k", "k0")])

        def share(side: str) -> Expr:
            count, total = t.ref("g", side), over(_sum(t.ref("g", side)))
            return t.case(
                (t.compare(count, ">", t.number(0)), dialect.divide(count, total)),
                (t.compare(total, ">", t.number(0)), dialect.as_double(t.number(_SHARE_FOR_NONE))),
            )

        both = t.union_all(list(map(counted, rows.keys(self.column, self.target), "ab", strict=True)))
        counts = [t.named(dialect.as_double(_sum(t.ref("u", side))), side) for side in "ab"]
        by_value = t.select(counts, t.derived(both, "u"), group_by=[t.ref("u", "k0")])
        shares = t.select([t.named(share("a"), "p"), t.named(share("b"), "q")], t.derived(by_value, "g"))
        p, q = t.ref("s", "p"), t.ref("s", "q")
        term = t.infix(t.infix(p, exp.Sub, q), exp.Mul, dialect.logarithm(dialect.divide(p, q)))
        return t.select([_sum(term)], t.derived(shares, "s"))


class _ChiSquare(Statistic):
    """Only cells that have rows are formed. An empty one adds its expected count, and all counts add up to n."""

    column: ir.Column
    target: ir.Column

    def query(self, rows: Relation) -> Expr:
        dialect = rows.dialect
        keys = [rows.key(column)[0] for column in (self.column, self.target)]
        keyed = rows.select(map(t.named, keys, ("k0", "k1"), strict=True), t.all_of(map(t.not_null, keys)))
        cell = [t.ref("k", "k0"), t.ref("k", "k1")]
        count = t.named(dialect.as_double(dialect.count_rows()), "seen")
        cells = t.select([*cell, count], t.derived(keyed, "k"), group_by=cell)

        def total(*partition: str) -> Expr:
            return over(_sum(t.ref("g", "seen")), partition=[t.ref("g", key) for key in partition])

        margins = t.named(t.infix(total("k0"), exp.Mul, total("k1")), "margins")
        table = t.select([t.ref("g", "seen"), margins, t.named(total(), "n")], t.derived(cells, "g"))
        expected = dialect.divide(t.ref("c", "margins"), t.ref("c", "n"))
        gap = t.infix(t.ref("c", "seen"), exp.Sub, expected)
        of_filled = _sum(dialect.divide(t.infix(gap, exp.Mul, gap), expected))
        n = t.call("MAX", t.ref("c", "n"))
        of_empty = dialect.divide(t.infix(t.infix(n, exp.Mul, n), exp.Sub, _sum(t.ref("c", "margins"))), n)
        return t.select([t.infix(of_filled, exp.Add, of_empty)], t.derived(table, "c"))
