"""`${VAR}` and `${VAR:-default}`."""

import re
from collections.abc import Container, Iterator, Mapping

from vowlc.grammar.source import Edit, Excerpt, Mistake

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}")

UNKNOWN = "vowlc_unknown"  # The linter's value for a variable that only a run can give.


def unset(text: str, values: Mapping[str, str]) -> set[str]:
    """The variables in the text that have neither a value nor a default."""
    return {found[1] for found in _VARIABLE.finditer(text) if found[2] is None and found[1] not in values}


def expand(excerpt: Excerpt, values: Mapping[str, str], *, keep: Container[str] = ()) -> Excerpt:
    """Replace each variable, except the names in `keep`."""
    edits = [edit for _, edit in find_substitutions(excerpt, values, keep=keep)]
    return excerpt.edited(edits) if edits else excerpt


def find_substitutions(
    excerpt: Excerpt, values: Mapping[str, str], *, keep: Container[str] = ()
) -> Iterator[tuple[str, Edit]]:
    """Yield each variable's name and the edit that replaces it. Raise `Mistake` for one with no value or default."""
    for found in _VARIABLE.finditer(excerpt.text):
        name, default = found.groups()
        if name in keep:
            continue
        if (value := values.get(name, default)) is None:
            place = excerpt.locate(*found.span())
            raise Mistake(f"`${{{name}}}` has no value", place, "unset-variable", f"pass `--var {name}=VALUE`")
        yield name, Edit(*found.span(), value)
