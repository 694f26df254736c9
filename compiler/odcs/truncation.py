"""YAML has no end marker, so a truncated contract is detectable only if it ends at a key that needs a value."""

from vowlc.compiler.odcs import keys
from vowlc.grammar import yaml
from vowlc.grammar.source import Mistake

_RULE_KEYS = (keys.CONTRACT, keys.OBJECT, keys.PROPERTY, keys.OPTIONS, keys.QUALITY)


def reject_truncation(root: yaml.Node) -> None:
    """Raise `Mistake` if the file ends right after a key that defines checks, such as `required:`."""
    key = _find_last_key(root)
    is_last = key is not None and key.span.source.text[key.span.end :].strip() == ":"
    if key and is_last and any(key.text in known.binding for known in _RULE_KEYS):
        help = "it may be truncated; give the key a value, or remove it"
        raise Mistake(f"the file ends at `{key.text}:`", key.span, "syntax", help)


def _find_last_key(node: yaml.Node) -> yaml.Scalar | None:
    if isinstance(node, yaml.Mapping) and node.entries:
        key, value = next(reversed(node.entries.values()))
        return _find_last_key(value) or key
    return _find_last_key(node.items[-1]) if isinstance(node, yaml.Sequence) and node.items else None
