"""Typed access to a YAML mapping. A value of the wrong kind raises a `Mistake` at its place."""

from collections.abc import Mapping

from vowlc.compiler.threshold import Constant
from vowlc.compiler.variables import expand
from vowlc.dialects.types import Family
from vowlc.grammar import yaml
from vowlc.grammar.source import Mistake, Span
from vowlc.records import Record

# YAML 1.2 reads `yes` as text, but where only a boolean fits there is no doubt what it means.
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Fields(Record):
    node: yaml.Mapping
    variables: Mapping[str, str]

    def __contains__(self, key: str) -> bool:
        return self.node.get(key) is not None

    def span(self, key: str) -> Span:
        """Of the key and its value; of the whole mapping if it has no such key."""
        return self.node.entries[key].span if key in self.node.entries else self.node.span

    def scalar(self, key: str) -> yaml.Scalar | None:
        node = self.node.get(key)
        return None if node is None else self.expanded(node, f"`{key}`")

    def expanded(self, node: yaml.Node, what: str) -> yaml.Scalar:
        if not isinstance(node, yaml.Scalar):
            raise Mistake(f"{what} must be a single value", node.span)
        if "${" in node.text and (text := expand(node.excerpt, self.variables).text) != node.text:
            return yaml.Scalar(text, node.span)
        return node

    def text(self, key: str) -> str | None:
        return scalar.text if (scalar := self.scalar(key)) else None

    def label(self, key: str) -> str:
        """Text that only describes, so that nothing about it is worth an error."""
        try:
            return (self.text(key) or "").strip()
        except Mistake:
            return node.text if isinstance(node := self.node.get(key), yaml.Scalar) else ""

    def flag(self, key: str) -> bool | None:
        if (scalar := self.scalar(key)) is None:
            return None
        if scalar.text.lower() not in _FLAGS:
            raise Mistake(f"`{key}` must be true or false, not `{scalar.text}`", scalar.span)
        return _FLAGS[scalar.text.lower()]

    def constant(self, node: yaml.Node, what: str) -> Constant | None:
        """None for YAML's null."""
        scalar = self.expanded(node, what)
        family = Family.NUMBER if scalar.is_number else Family.TEXT if scalar.boolean is None else Family.BOOLEAN
        return None if scalar.is_null else Constant(scalar.text, family)

    def items(self, key: str) -> tuple[yaml.Node, ...]:
        return yaml.items(self.node.get(key))

    def mappings(self, key: str) -> list[Fields]:
        """The items that are mappings, for a reader that leaves reporting the others to someone else."""
        return [Fields(node, self.variables) for node in self.items(key) if isinstance(node, yaml.Mapping)]

    def inner(self, node: yaml.Node | None, what: str) -> Fields:
        if node is not None and not isinstance(node, yaml.Mapping):
            raise Mistake(f"{what} must be a mapping of keys to values", node.span)
        return Fields(node or yaml.Mapping({}, self.node.span), self.variables)

    def child(self, key: str) -> Fields:
        return self.inner(self.node.get(key), f"`{key}`")
