"""Expands `@name`. Macros are found among the tokens, so never in a string or a comment, and spans survive."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec import field
from sqlglot import exp

from vowlc.compiler.audits.window import DATE_MACROS, date_macro
from vowlc.compiler.options import Window
from vowlc.grammar import yaml
from vowlc.grammar.audit import parse_value
from vowlc.grammar.audit_tokens import Token, spell, tokenize
from vowlc.grammar.audit_tree import Statement, Value
from vowlc.grammar.source import Edit, Excerpt, Mistake
from vowlc.grammar.spelling import did_you_mean
from vowlc.records import Record, replace

THIS_MODEL = "this_model"
MACRO = re.compile(r"@\{(\w+)\}|@(\w+)")
_CLAUSES = ("select", "from", "join", "on", "where", "by", "having", "qualify", "limit")


class UnknownMacro(Mistake):
    """A plain `@name` that nothing defines. In an audit, that is a missing argument."""

    name: str


class Macros(Record):
    grammar: str
    window: Window = field(default_factory=Window)
    values: Mapping[str, Value | Mistake] = field(default_factory=dict)  # Arguments, `@DEF`s and a blueprint's.
    variables: Mapping[str, yaml.Node] = field(default_factory=dict)
    this_model: str | None = None  # The name that `@this_model` becomes.

    def expand(self, excerpt: Excerpt) -> Excerpt:
        edits = list(self._edits(excerpt, list(tokenize(excerpt.text, self.grammar)))) if "@" in excerpt.text else []
        return excerpt.edited(edits) if edits else excerpt

    def expand_value(self, value: Value) -> Value:
        expanded = self.expand(excerpt := value.excerpt)
        return value if expanded is excerpt else parse_value(expanded, self.grammar)

    def defining(self, values: Mapping[str, Value | Mistake]) -> Macros:
        return replace(self, values={**self.values, **values})

    def after(self, statements: Sequence[Statement]) -> Macros:
        """With what these statements define by `@DEF(name, value)`."""
        macros = self
        for statement in filter(is_definition, statements):
            name = "".join(token.name.lower() for token in statement.tokens[2:3])
            try:
                parts = parse_value(Excerpt.of(statement.span), self.grammar).inside
                macros = macros.defining({name: macros.expand_value(parts[1])} if len(parts) == 2 else {})
            except Mistake as mistake:  # It stops only what needs this name.
                macros = macros.defining({name: mistake})
        return macros

    def _edits(self, excerpt: Excerpt, tokens: list[Token]) -> Iterator[Edit]:
        clauses, done = [""], 0  # The clause that each open bracket is in.
        for index, token in enumerate(tokens):
            if token.kind == "OPEN":
                clauses.append("")
            elif token.kind == "CLOSE" and clauses[1:]:
                clauses.pop()
            elif token.word in _CLAUSES and not (index and tokens[index - 1].word in ("distinct", ".")):
                clauses[-1] = token.word
            elif token.kind == "JINJA":
                raise _not_expanded("Jinja", excerpt, token._replace(end=token.start + len("JINJA_QUERY_BEGIN")))
            elif token.kind == "WORD" and "@" in token.text and token.start >= done:
                yield (edit := self._edit(excerpt, tokens, index, clauses[-1]))
                done = edit.end

    def _edit(self, excerpt: Excerpt, tokens: list[Token], index: int, clause: str) -> Edit:
        token = tokens[index]

        def beside(step: int) -> str:
            return tokens[index + step].word if 0 <= index + step < len(tokens) else ""

        def find(name: str) -> Value:
            return self._find(name.lower(), excerpt, token)

        if not re.fullmatch(r"@\w+", token.text):  # Part of a name, such as `amount_@x` or `@{schema}`.
            return Edit(token.start, token.end, self._name(MACRO.sub(lambda m: find(m[1] or m[2]).name, token.text)))
        end = token.end
        if beside(1) == "(" and tokens[index + 1].start == end:
            end = _closing(tokens, index + 1)
            value = self._called(excerpt, token, end)
        else:
            value = find(token.text[1:])
        is_name = "." in (beside(-1), beside(1)) or (clause in ("from", "join") and beside(-1) in (clause, ","))
        if is_name and len(value.tokens) == 1 and value.tokens[0].kind == "STRING":
            return Edit(token.start, end, self._name(value.name))
        is_alone = beside(1) in (",", ")", "", *_CLAUSES, "order", "group")
        is_item = is_alone and beside(-1) in ("select", "distinct", "by", ",") and clause in ("select", "by")
        if is_item or ((beside(-2), beside(-1)) == ("in", "(") and is_alone):
            return Edit(token.start, end, _listed(value))
        if beside(-1) == "in":
            return Edit(token.start, end, f"({_listed(value)})")
        return Edit(token.start, end, value.text if _is_atom(value) else f"({value.text})")

    def _find(self, name: str, excerpt: Excerpt, token: Token) -> Value:
        span = excerpt.locate(token.start, token.end)
        if isinstance(value := self.values.get(name), Mistake):
            raise value
        if value:
            return value
        if name == THIS_MODEL and self.this_model:
            return self._parsed(self.this_model)
        if name in DATE_MACROS and (moment := date_macro(name, self.window)):
            return self._parsed(moment.sql(self.grammar))
        if name in self.variables:
            return self._parsed(
                _variable(self.variables[name], lambda: _not_expanded("Jinja", excerpt, token)).sql(self.grammar)
            )
        if name in DATE_MACROS:
            option = name.partition("_")[0]
            raise Mistake(f"`@{name}` has no value", span, "not-executed", f"pass `--{option}`")
        if name == THIS_MODEL:
            raise Mistake("`@this_model` stands for no model here", span, "invalid-sql", "name the table")
        known = [*self.values, *self.variables, THIS_MODEL, *DATE_MACROS]
        help = did_you_mean(name, known) or f"if it is a variable, pass `--var {name}=VALUE`"
        unknown = UnknownMacro(f"`@{name}` has no value", span, "not-executed", help)
        unknown.name = name
        raise unknown

    def _called(self, excerpt: Excerpt, token: Token, end: int) -> Value:
        """Of the macros that take arguments, only `@VAR('name', default)` needs no Python."""
        arguments = parse_value(excerpt.part(token.start, end), self.grammar).inside if token.word == "@var" else ()
        if arguments:
            name = arguments[0].name.lower()
            is_set = name in self.variables or not arguments[1:]
            return self._find(name, excerpt, token) if is_set else self.expand_value(arguments[1])
        raise _not_expanded(f"`{token.text}(...)`", excerpt, token)

    def _parsed(self, text: str) -> Value:
        return parse_value(Excerpt.named("macro", text), self.grammar)

    def _name(self, name: str) -> str:
        is_bare = re.fullmatch(r"(?!\d)\w+(\.\w+)*", name)
        return name if is_bare else exp.to_identifier(name, quoted=True).sql(self.grammar)


def is_definition(statement: Statement) -> bool:
    return statement.tokens[0].word == "@def"


def macro_names(statement: Statement) -> list[str]:
    """In lower case, and without those that are called."""
    tokens = statement.tokens
    return [
        (found[1] or found[2]).lower()
        for token, following in zip(tokens, [*tokens[1:], None], strict=True)
        if token.kind == "WORD" and not (following and following.text == "(" and following.start == token.end)
        for found in MACRO.finditer(token.text)
    ]


def _not_expanded(what: str, excerpt: Excerpt, token: Token) -> Mistake:
    span = excerpt.locate(token.start, token.end)
    return Mistake(f"only the project's own Python can expand {what}", span, "not-executed", "write it out as SQL")


def _closing(tokens: Sequence[Token], opening: int) -> int:
    depth = 0
    for token in tokens[opening:]:
        depth += (token.kind == "OPEN") - (token.kind == "CLOSE")
        if depth == 0:
            return token.end
    return tokens[-1].end


def _listed(value: Value) -> str:
    is_query = any(token.word in ("select", "with") for token in value.tokens[1:2])
    return spell(value.tokens[1:-1]) if is_query else ", ".join(item.text for item in value.items)


def _is_atom(value: Value) -> bool:
    """Whether no operator beside it could bind more tightly than one inside it."""
    tokens = value.tokens
    opening = next((n for n, token in enumerate(tokens) if token.kind == "OPEN"), len(tokens))
    is_name = all(token.text == "." if n % 2 else token.kind != "SYMBOL" for n, token in enumerate(tokens[:opening]))
    if value.text.lower().startswith(("not ", "not(")):
        return False
    is_interval = tokens[0].word == "interval" and not any(token.kind == "SYMBOL" for token in tokens)
    return is_interval or (is_name and (opening == len(tokens) or _closing(tokens, opening) == tokens[-1].end))


def _variable(node: yaml.Node, is_template: Callable[[], Mistake]) -> exp.Expr:
    if isinstance(node, yaml.Sequence):
        return exp.Tuple(expressions=[_variable(item, is_template) for item in node.items])
    if not isinstance(node, yaml.Scalar) or "${" in node.text:
        raise is_template()
    if node.boolean is not None:
        return exp.Boolean(this=node.boolean)
    return exp.Literal(this=node.text, is_string=not node.is_number)
