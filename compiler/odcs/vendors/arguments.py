"""A vendor's check and its arguments. One that no translation asked for makes the check skipped, never ignored."""

from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from msgspec import Struct, field

from vowlc.compiler import ir
from vowlc.compiler.builtins.calls import Subject
from vowlc.compiler.ir import Column, Rule, Table
from vowlc.compiler.odcs.fields import Fields
from vowlc.compiler.odcs.keys import reject_misspelling
from vowlc.compiler.odcs.quality import SqlContext
from vowlc.compiler.odcs.site import broken
from vowlc.compiler.odcs.vendors.unsupported import UNSUPPORTED_KEYS
from vowlc.compiler.threshold import Constant
from vowlc.dialects.patterns.foreign import read_regex
from vowlc.dialects.types import Family
from vowlc.grammar import yaml
from vowlc.grammar.pattern import Pattern, PatternError
from vowlc.grammar.source import Excerpt, Mistake, Span
from vowlc.records import Record, replace


class Translation(NamedTuple):
    rule: Rule
    level: str = ""  # A word for `severity`.
    table: Table | None = None  # If it is not the one that the entry is written under.


def no_equal(reason: str, span: Span) -> Mistake:
    return Mistake(reason, span, "not-executed")


def attempt(translate: Callable[[], Iterable[Translation]]) -> list[Translation]:
    """A check that cannot be translated stays a check, and takes none of its neighbours with it."""
    try:
        return list(translate())
    except Mistake as mistake:
        return [Translation(broken(mistake))]


class Home(Record):
    """Where a rule is written."""

    table: Table
    column: Column | None
    context: SqlContext

    @property
    def subject(self) -> Subject:
        read = partial(self.context.read, table=self.table, column=self.column)
        return Subject(self.table, "{table}", read, self.context.grammars[0], self.column)

    def speaking(self, grammar: str) -> Home:
        return replace(self, context=replace(self.context, grammars=(grammar,)))

    def column_named(self, name: str, span: Span) -> Column:
        """A column need not be declared, but then its name must be no expression."""
        bare = name[1:-1] if name[1:] and name[0] + name[-1] in ('""', "``", "[]") else name
        if column := self.subject.declared(bare):
            return column
        if not bare or (bare == name and any(sign in name for sign in ".()*[]+/'")):
            raise no_equal(f"`{name}` is no property of `{self.table.name}`", span)
        return Column(bare, bare, span=span)

    def table_named(self, name: str, span: Span) -> Table:
        parts = [part.strip('"`[]') for part in name.split(".")]
        if table := self.context.declared.named(parts):
            return table
        raise self.context.declared.undeclared(".".join(parts), span)


class Arguments(Struct):
    fields: Fields
    home: Home
    asked: set[str] = field(default_factory=set)

    @staticmethod
    def of(node: yaml.Node | None, home: Home, span: Span, spell: Callable[[str], str] = str) -> Arguments:
        """`spell` gives the one spelling of a key that has several."""
        node = yaml.Mapping({}, span) if node is None or (isinstance(node, yaml.Scalar) and node.is_null) else node
        if not isinstance(node, yaml.Mapping):
            raise Mistake("this must be a mapping of keys to values", node.span)
        entries = {spell(key): entry for key, entry in node.entries.items()}
        if len(entries) < len(node.entries):
            raise Mistake("a key is given twice, in two spellings", node.span)
        return Arguments(Fields(yaml.Mapping(entries, node.span), home.context.variables), home)

    @property
    def span(self) -> Span:
        return self.fields.node.span

    def __contains__(self, key: str) -> bool:
        self.asked.add(key)
        return key in self.fields

    def finish(self, labels: Iterable[str] = ()) -> None:
        """`labels` are the keys that have no bearing on the verdict."""
        self.asked.update(labels)
        self.reject_misspelled_keys()
        for key, entry in self.fields.node.entries.items():
            if key not in self.asked and key in self.fields:
                raise no_equal(f"`{entry.key.text}` has no equal here", entry.key.span)

    def reject_misspelled_keys(self, *other_keys: str) -> None:
        """Raise `Mistake` for a key that is close to one that was asked for, or to one of `other_keys`."""
        known = sorted({*self.asked, *other_keys, *UNSUPPORTED_KEYS})
        for key, entry in self.fields.node.entries.items():
            reject_misspelling(key, known, entry.key.span, "key")

    def node(self, key: str) -> yaml.Node:
        if key not in self:
            raise Mistake(f"the check needs `{key}`", self.span)
        return self.fields.node.entries[key].value

    def child(self, key: str, spell: Callable[[str], str] = str) -> Arguments:
        return Arguments.of(self.node(key) if key in self else None, self.home, self.span, spell)

    def scalar(self, key: str) -> yaml.Scalar:
        if isinstance(node := self.node(key), yaml.Mapping):  # Such as a parameter that is given at run time.
            raise no_equal(f"a computed `{key}` has no equal here", node.span)
        return self.fields.expanded(node, f"`{key}`")

    def text(self, key: str, default: str | None = None) -> str:
        return self.scalar(key).text if default is None or key in self else default

    def choice[T](
        self, key: str, table: Mapping[str, T], default: str | None = None, *, unsupported: Collection[str] = ()
    ) -> T:
        """With `unsupported`, the tool has more values than `table`, so only a misspelled one is an error."""
        if (word := self.text(key, default)) in table:
            return table[word]
        span = self.fields.span(key)
        reject_misspelling(word, [*table, *unsupported], span, f"`{key}`", 0.8 if unsupported else 0.6)
        if unsupported:
            raise no_equal(f"`{key}: {word}` has no equal here", span)
        raise Mistake(f"unknown `{key}` `{word}`", span, help=f"choose from {', '.join(table)}")

    def flag(self, key: str, *, default: bool = False) -> bool:
        return bool(self.fields.flag(key)) if key in self else default

    def only(self, key: str, *, default: bool) -> None:
        """For a flag that has an equal only while it is left alone."""
        if self.flag(key, default=default) != default:
            raise no_equal(f"`{key}: {str(not default).lower()}` has no equal here", self.fields.span(key))

    def constant(self, key: str) -> Constant:
        constant = self.fields.constant(self.scalar(key), f"`{key}`")
        if constant is None:
            raise Mistake(f"the check needs `{key}`", self.span)
        return constant

    def number(self, key: str) -> Decimal:
        number = self.constant(key).read(Family.NUMBER)
        if not isinstance(number, Decimal) or not number.is_finite():
            raise Mistake(f"`{key}` must be a number", self.fields.span(key))
        return number

    def length(self, key: str) -> int:
        if (number := self.number(key)) != int(number) or not 0 <= number < 2**63:
            raise Mistake(f"`{key}` must be a whole number", self.fields.span(key))
        return int(number)

    def scalars(self, key: str) -> list[yaml.Scalar]:
        if isinstance(node := self.node(key), yaml.Mapping):
            raise no_equal(f"a computed `{key}` has no equal here", node.span)
        return [self.fields.expanded(item, f"an entry of `{key}`") for item in yaml.items(node)]

    def values(self, key: str) -> tuple[Constant, ...]:
        """Without NULL."""
        return tuple(filter(None, (self.fields.constant(item, f"`{key}`") for item in self.scalars(key))))

    def column(self, key: str = "column") -> Column:
        """A rule on a property that names no column takes that one."""
        if key not in self and self.home.column:
            return self.home.column
        return self.home.column_named(self.text(key), self.fields.span(key))

    def columns(self, key: str = "columns") -> tuple[Column, ...]:
        if key not in self:
            return (self.column(),)
        if not (names := self.scalars(key)):
            raise Mistake(f"`{key}` is empty", self.fields.span(key))
        return tuple(self.home.column_named(name.text, name.span) for name in names)

    def sql(self, key: str) -> Excerpt:
        """With its placeholders still in it."""
        if not isinstance(node := self.node(key), yaml.Scalar):
            raise Mistake(f"`{key}` must be SQL, as text", node.span)
        return node.excerpt

    def filtered(self, rule: Rule, key: str) -> Rule:
        if key not in self:
            return rule
        if isinstance(rule.measure, ir.Orphans | ir.Query):
            raise no_equal(f"`{key}` on this type of check has no equal here", self.fields.span(key))
        return rule._replace(measure=ir.Among(ir.Holds(self.home.subject.rows_where(self.sql(key))), rule.measure))


def regex(text: str, span: Span, grammar: str, *, is_whole: bool = False) -> Pattern:
    """Reads a pattern in the flavour of that SQL dialect."""
    try:
        return read_regex(text, grammar, is_whole=is_whole)
    except PatternError as error:
        raise Mistake(f"the pattern cannot be read: {error}", span, "invalid-pattern") from None
