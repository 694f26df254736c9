"""Refuses all SQL but one SELECT that reads tables. A contract is often another team's file."""

from bisect import bisect_left
from collections.abc import Iterator

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from vowlc.compiler.sql import unsafe_names as names
from vowlc.grammar.source import Mistake, Span
from vowlc.grammar.sql import Sql, extent

_STATEMENTS = (
    exp.DML,
    exp.DDL,
    exp.Command,
    exp.Drop,
    exp.Alter,
    exp.Describe,
    exp.Summarize,
    exp.Show,
    exp.Set,
    exp.Pragma,
)
_CLAUSES: dict[type[exp.Expr], str] = {
    exp.Into: "INTO writes a table or a file",
    exp.Lock: "a locking clause blocks other sessions",
    exp.NextValueFor: "it advances a sequence",
    exp.Parameter: "a variable is server state",
    exp.SessionParameter: "a variable is server state",
    exp.QueryTransform: "TRANSFORM runs a program",
    exp.DynamicIdentifier: "a computed name could be any table",
}

# These fill `${...}` from their settings and environment, even inside a literal.
_SUBSTITUTING = ("spark", "databricks", "hive")


def refusals(sql: Sql) -> Iterator[Mistake]:
    """One for each thing that could write, or reach a file, the network or server state."""
    if not isinstance(sql.tree, exp.Query):
        first = sql.tokens[0]
        if not isinstance(sql.tree, _STATEMENTS) and first.token_type in (TokenType.VAR, TokenType.IDENTIFIER):
            yield Mistake("the query does not start with SELECT", sql.span_of_token(first), "invalid-sql")
        else:
            yield _refusal(f"`{first.text.upper()}` is not a SELECT", sql.span_of_token(first))
        return
    refused = []
    for token, reason in _unsafe_tokens(sql):
        refused.append(token.start)
        yield _refusal(f"`{token.text}` {reason}", sql.span_of_token(token))
    for node in sql.tree.walk():
        if cause := _unsafe(node, sql):
            start, end = extent(node) or (0, 0)
            if bisect_left(refused, start) == bisect_left(refused, end):
                yield _refusal(cause, sql.span_of(node))


def _refusal(reason: str, span: Span) -> Mistake:
    return Mistake(f"refused: {reason}", span, "unsafe-sql", "a rule may only read the contract's tables")


def _unsafe(node: exp.Expr, sql: Sql) -> str | None:
    if isinstance(node, _STATEMENTS):
        return f"it holds a {node.key.upper()} statement"
    if isinstance(node, exp.Query) and (_has_settings(node) or node.args.get("format")):
        return "SETTINGS and FORMAT change how the server runs it"
    if isinstance(node, exp.In) and _may_be_a_table(node.args.get("field"), sql.grammar):
        return "`IN name` may read a table without naming it in FROM; write `IN (...)`"
    if isinstance(node, exp.Unnest) and _is_quoted_path(node):
        return "a quoted path in FROM is a table, not a column"
    if isinstance(node, exp.WithTableHint) and any(names.is_locking_hint(x.name) for x in node.expressions):
        return _CLAUSES[exp.Lock]
    if isinstance(node, exp.Table | exp.TableFromRows | exp.Lateral):
        for source in (node.this, *(each.this for each in node.args.get("rows_from") or ())):
            if source is not None and not _is_plain_source(source, node, sql):
                return f"`{source.sql(sql.grammar)}` is not a table"
    if isinstance(node, exp.Table) and "@" in node.name:
        return f"`{node.name}` is on another server"
    return _CLAUSES.get(type(node))


def _may_be_a_table(operand: exp.Expr | None, grammar: str) -> bool:
    """For what follows IN with no parentheses. On DuckDB that is a list or a string."""
    return operand is not None and grammar != "duckdb" and not isinstance(operand, exp.Array | exp.Tuple)


def _has_settings(query: exp.Query) -> bool:
    """But for the one that gives ClickHouse's outer joins their standard meaning, which our own plans use."""
    return any(each.sql() != "join_use_nulls := 1" for each in query.args.get("settings") or ())


def _is_plain_source(source: exp.Expr, parent: exp.Expr, sql: Sql) -> bool:
    if isinstance(source, exp.Identifier):
        return isinstance(parent, exp.Table)
    if isinstance(source, exp.Func) and "start" in source.meta:
        return names.is_generator(sql.excerpt.text[source.meta["start"] : source.meta["end"] + 1])
    generators = (exp.Unnest, exp.Explode, exp.GenerateSeries, exp.JSONTable, exp.OpenJSON)
    return isinstance(source.unnest(), (exp.Query, exp.Values, *generators))


def _is_quoted_path(node: exp.Unnest) -> bool:
    """sqlglot takes BigQuery's `FROM t AS s, `s.x`` for a column of `s`, but in one pair of quotes it is a table."""
    paths = (each.parts for each in node.expressions if isinstance(each, exp.Column) and each.table)
    return any(first.meta.get("start", 0) == second.meta.get("start") for first, second, *_ in paths)


def _unsafe_tokens(sql: Sql) -> Iterator[tuple[Token, str]]:
    """The tokens are what the engine gets, however sqlglot understood them."""
    aliases = _aliases_with_columns(sql)
    words = ["" if token.token_type is TokenType.STRING else token.text for token in sql.tokens] + ["", "", ""]
    for index, token in enumerate(sql.tokens):
        written = sql.excerpt.text[token.start : token.end + 1]
        is_bare = written == token.text
        if sql.grammar == "tsql" and is_bare and names.starts_statement(token.text):
            yield token, "starts another statement"
        elif sql.grammar in _SUBSTITUTING and "${" in written:
            yield token, "would be filled from the server's environment"
        elif sql.grammar == "oracle" and is_bare and "@" in token.text:
            yield token, "is on another server"
        elif token.start not in aliases and _reaches_out(words[index - 1], *words[index : index + 4]):
            yield token, "reaches files, the network or server state"


def _reaches_out(before: str, word: str, after: str, member: str, last: str) -> bool:
    if after == "." and names.is_unsafe_package(word):
        return not names.is_harmless_member(f"{word}.{member}")
    if (after, last) == (".", "(") and names.is_unsafe_schema(word):
        return True
    if after == "(" and (names.is_unsafe_function(word) or "\\" in word):  # `U&"\0070g_sleep"` is a name.
        return True
    return before == "." and names.is_unsafe_field(word)


def _aliases_with_columns(sql: Sql) -> set[int]:
    """Where names start that only look like calls, as in `WITH last_scan(n) AS ...`."""
    if sql.grammar == "clickhouse":  # There, `WITH f(x) AS y` is a call.
        return set()
    aliases = (each for each in sql.tree.find_all(exp.TableAlias) if each.this and each.columns)
    return {each.this.meta.get("start", -1) for each in aliases}
