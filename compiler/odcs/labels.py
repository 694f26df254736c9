"""Reads the classification of a contract, table or property. Whatever may be such a label counts as one."""

import re
from collections.abc import Iterator
from functools import cache

from vowlc.compiler.odcs.fields import Fields
from vowlc.compiler.odcs.keys import CONTRACT, OBJECT, PROPERTY
from vowlc.grammar import yaml
from vowlc.grammar.source import Mistake
from vowlc.grammar.spelling import nearest

_PUBLIC_LABELS = ("", "public", "internal")
_NEGATIVE_LABELS = ("false", "no", "off", "none")  # Of a flag such as `pii`.
_SENSITIVE_WORDS = frozenset(
    ("pii", "phi", "pci", "sensitive", "confidential", "restricted", "secret", "personal", "private", "classified")
)
_LABEL_KEYS = ("classification", "sensitivity", "confidentiality", "privacy")
_CONTAINER_KEYS = ("customProperties", "logicalTypeOptions", "meta", "metadata", "config")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")


def read_classification(fields: Fields, *, inherited: bool = False) -> bool:
    """Whether the element is classified. Unless it is labeled public or internal, it is if its parent is."""
    overrides_parent = fields.label("classification").lower() in ("public", "internal")
    return any(_read_labels(fields)) or (inherited and not overrides_parent)


def _read_labels(fields: Fields) -> Iterator[bool]:
    for key, entry in fields.node.entries.items():
        if key == "tags":
            yield from (
                _is_sensitive_tag(node.text) for node in yaml.walk(entry.value) if isinstance(node, yaml.Scalar)
            )
        elif key in _CONTAINER_KEYS:
            for child in fields.mappings(key):
                yield from _read_labels(child)
                yield _is_classifying(child.label("property"), child.node.get("value"), child)
        else:
            yield _is_classifying(key, entry.value, fields)


def _is_classifying(key: str, value: yaml.Node | None, fields: Fields) -> bool:
    if value is None or not (harmless_labels := _list_harmless_labels(key)):
        return False
    return any(
        not isinstance(node, yaml.Scalar) or not (node.is_null or _read_label(node, fields) in harmless_labels)
        for node in yaml.items(value)
    )


def _read_label(node: yaml.Scalar, fields: Fields) -> str:
    try:
        return fields.expanded(node, "a label").text.strip().lower()
    except Mistake:
        return node.text


@cache
def _list_harmless_labels(key: str) -> tuple[str, ...]:
    """Return the values of `key` that classify nothing, or none if `key` is not a classification."""
    if key != "classification" and any(key in keys for keys in (PROPERTY, OBJECT, CONTRACT)):
        return ()
    words = _split_words(key)
    if any(nearest(word, _LABEL_KEYS, cutoff=0.8) for word in (*words, "".join(words))):
        return _PUBLIC_LABELS
    return (*_PUBLIC_LABELS, *_NEGATIVE_LABELS) if _SENSITIVE_WORDS.intersection(words) else ()


def _is_sensitive_tag(tag: str) -> bool:
    """For tags such as `pii`, `PII.Email`, `pii:false` and `classification:gold`."""
    key, _, label = tag.replace("=", ":").partition(":")
    words = _split_words(tag)
    if label and (harmless_labels := _list_harmless_labels(key)):
        return label.strip().lower() not in harmless_labels
    return bool(_SENSITIVE_WORDS.intersection(words)) and words[0] not in ("no", "non", "not")


def _split_words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]
