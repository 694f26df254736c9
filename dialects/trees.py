"""Builders for sqlglot trees.

sqlglot's own builders copy their arguments, which is most of a compile's time, and its node constructors add no
parentheses. These add them, and copy only a node that already stands in a tree.
"""

import re
from collections.abc import Callable, Iterable, Sequence

from sqlglot import exp

Expr = exp.Expr
RowsWhere = Callable[[Expr | None], exp.Select]  # Gives a query, narrowed by one more condition.

COMPARISONS: dict[str, type[exp.Binary]] = {
    "=": exp.EQ,
    "!=": exp.NEQ,
    ">": exp.GT,
    ">=": exp.GTE,
    "<": exp.LT,
    "<=": exp.LTE,
}


def own[E: Expr](node: E) -> E:
    return node if node.parent is None else node.copy()


def operand(node: Expr) -> Expr:
    is_operation = isinstance(node, exp.Binary | exp.Not | exp.In | exp.Between | exp.AtTimeZone)
    return exp.Paren(this=own(node)) if is_operation else own(node)


def verbatim(sql: str) -> Expr:
    """SQL that is printed as it stands."""
    return exp.Var(this=sql)


def number(value: object) -> Expr:
    return exp.Literal(this=str(value), is_string=False)


def string(text: str) -> Expr:
    """For our own constants. Users' text goes through `Dialect.literal`."""
    return exp.Literal(this=text, is_string=True)


def quoted(name: str) -> exp.Identifier:
    return exp.Identifier(this=name, quoted=True)


def bare(name: str) -> exp.Identifier:
    """For the aliases that we choose, which need no quotes on any engine."""
    return exp.Identifier(this=name, quoted=False)


def ref(alias: str, name: str | exp.Identifier) -> Expr:
    return exp.Column(this=bare(name) if isinstance(name, str) else own(name), table=bare(alias))


def star(alias: str) -> Expr:
    return exp.Column(this=exp.Star(), table=bare(alias))


def named(value: Expr, name: str | exp.Identifier) -> Expr:
    return exp.Alias(this=own(value), alias=bare(name) if isinstance(name, str) else name)


def call(function: str, *arguments: Expr) -> Expr:
    """A call that sqlglot prints as it is given, whatever it believes about the function."""
    return exp.Anonymous(this=function, expressions=[own(argument) for argument in arguments])


def function_of(variable: str, body: Expr, *, colon: bool = False) -> Expr:
    return exp.Lambda(this=own(body), expressions=[bare(variable)], colon=colon)


def cast(value: Expr, type_name: str, *, function: str = "CAST") -> Expr:
    return call(function, exp.Alias(this=own(value), alias=verbatim(type_name)))


def infix(left: Expr, operator: type[exp.Binary], right: Expr) -> Expr:
    return operator(this=operand(left), expression=operand(right))


def compare(left: Expr, operator: str, right: Expr) -> Expr:
    return infix(left, COMPARISONS[operator], right)


def is_null(value: Expr) -> Expr:
    return exp.Is(this=operand(value), expression=exp.Null())


def not_null(value: Expr) -> Expr:
    return exp.Is(this=operand(value), expression=verbatim("NOT NULL"))


def not_(condition: Expr) -> Expr:
    return exp.Not(this=operand(condition))


def constant(is_true: bool) -> Expr:
    """As a condition."""
    return compare(number(1), "=", number(int(is_true)))


def all_of(conditions: Iterable[Expr | None]) -> Expr:
    return _connect(exp.And, [each for each in conditions if each is not None] or [constant(True)])


def any_of(conditions: Iterable[Expr | None]) -> Expr:
    return _connect(exp.Or, [each for each in conditions if each is not None] or [constant(False)])


def _connect(connector: type[exp.Connector], conditions: Sequence[Expr]) -> Expr:
    if len(conditions) == 1:
        return own(conditions[0])
    if len(conditions) > 32:  # Engines and sqlglot limit a tree's depth, and a chain is as deep as it is long.
        half = len(conditions) // 2
        conditions = [_connect(connector, conditions[:half]), _connect(connector, conditions[half:])]
    chain, *rest = (operand(each) if isinstance(each, exp.Connector) else own(each) for each in conditions)
    for condition in rest:
        chain = connector(this=chain, expression=condition)
    return chain


def equal_to_keys(keys: Sequence[Expr], alias: str) -> Expr:
    """Whether each key equals the column `k0`, `k1`, ... of a table."""
    return all_of(compare(key, "=", ref(alias, f"k{n}")) for n, key in enumerate(keys))


def case(*branches: tuple[Expr, Expr], otherwise: Expr | None = None) -> Expr:
    ifs = [exp.If(this=own(condition), true=own(value)) for condition, value in branches]
    return exp.Case(ifs=ifs, default=otherwise and own(otherwise))


def derived(query: Expr, alias: str | exp.Identifier | None = None) -> Expr:
    """A query in parentheses: a table if it has an alias, else a value."""
    name = bare(alias) if isinstance(alias, str) else alias
    return exp.Subquery(this=own(query), alias=name and exp.TableAlias(this=name))


def select(
    items: Iterable[Expr],
    source: Expr | None = None,
    *,
    joins: Iterable[exp.Join] = (),
    where: Expr | None = None,
    group_by: Sequence[Expr] = (),
    having: Expr | None = None,
    distinct: bool = False,
) -> exp.Select:
    return exp.Select(
        expressions=[own(item) for item in items],
        distinct=exp.Distinct() if distinct else None,
        from_=source and exp.From(this=own(source)),
        joins=list(joins) or None,
        where=where and exp.Where(this=own(where)),
        group=exp.Group(expressions=[own(key) for key in group_by]) if group_by else None,
        having=having and exp.Having(this=own(having)),
    )


def union_all(queries: Sequence[Expr]) -> Expr:
    union = own(queries[0])
    for query in queries[1:]:
        union = exp.Union(this=union, expression=own(query), distinct=False)
    return union


def lateral_values(source: Expr, rows: Sequence[Sequence[Expr]], columns: Sequence[str]) -> exp.Select:
    """A query that gives `rows`, whose cells may read the columns of `source`."""
    values = exp.Values(expressions=[exp.Tuple(expressions=list(row)) for row in rows])
    alias = exp.TableAlias(this=bare("c"), columns=[bare(column) for column in columns])
    lateral = exp.Lateral(this=exp.Paren(this=values), alias=alias)
    return select([star("c")], source, joins=[exp.Join(this=lateral, kind="CROSS")])


def named_by_cte(query: Expr, alias: str, column: str) -> Expr:
    """A query of one column as a table, for an engine that takes a list of names only after WITH."""
    name = exp.TableAlias(this=bare("vowlc_named"), columns=[bare(column)])
    outer = select([exp.Star()], exp.Table(this=bare("vowlc_named")))
    outer.set("with_", exp.With(expressions=[exp.CTE(this=own(query), alias=name)]))
    return derived(outer, alias)


def seal_verbatim(tree: Expr) -> Expr:
    """For the printers of sqlglot that look into every subquery, and raise on one that is only text."""
    for query in [each for each in tree.find_all(exp.Subquery) if isinstance(each.this, exp.Var)]:
        query.replace(exp.Table(this=exp.Paren(this=query.this), alias=query.args.get("alias")))
    return tree


def respell_names(tree: Expr, spell: Callable[[str], str], where: str = "") -> Expr:
    """Quotes with `spell` each quoted name that the regex `where` occurs in: sqlglot's way is not the engine's."""
    holder = exp.Paren(this=tree)
    for name in [name for name in tree.find_all(exp.Identifier) if name.quoted and re.search(where, name.name)]:
        name.replace(verbatim(spell(name.name)))
    respelt: Expr = holder.this.pop()
    return respelt


def escaped(text: str, quote: str, escape: str = "\\x{:02x}", also: str = "") -> str:
    """A literal or a name in quotes, for an engine that reads backslash escapes. It stays on one line."""
    spelt = (
        "\\" + each if each in (quote, "\\") else escape.format(ord(each)) if each < " " or each in also else each
        for each in text
    )
    return f"{quote}{''.join(spelt)}{quote}"
