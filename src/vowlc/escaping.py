"""Makes printed text inert for terminals and for CI runners, which execute commands that they find in a log."""

import re
from typing import Literal

Syntax = Literal["text", "github", "json", "xml", "verbatim"]

# The last character that a pattern matches is escaped.
# `##[name]` of GitHub Actions, `##vso[name]` of Azure Pipelines and the like work anywhere in a line.
_BRACKET_COMMAND = r"##\w*\["
# `::name::` works at the start of a line. Our own color codes are removed when the output is not a terminal.
_LINE_COMMAND = r"(?m)^(?:[^\S\n]|\x1b\[[\d;]*m)*:(?=:.*::)"
_CONTROL_CHARACTER = r"[\x00-\x08\x0b-\x1f\x80-\x9f](?<!\r(?=\n))"
_ESCAPE_FORMATS = {"json": "\\u{:04x}", "xml": "&#{};"}


def escape_commands(text: str, syntax: Syntax) -> str:
    """Escape one character of each command. JSON and XML keep their meaning.

    A `text` report has color codes of its own, so it applies `printable` to users' text itself.
    """
    escape_format = _ESCAPE_FORMATS.get(syntax, "\\x{:02x}")
    patterns = [_BRACKET_COMMAND] if "##" in text else []
    if syntax != "github" and "::" in text:
        patterns.append(_LINE_COMMAND)
    if syntax in ("json", "verbatim"):
        patterns.append(_CONTROL_CHARACTER)
    for pattern in patterns:
        text = re.sub(pattern, lambda match: match[0][:-1] + escape_format.format(ord(match[0][-1])), text)
    return text


def get_syntax(report_format: str) -> Syntax:
    """Return the syntax of a `--format` of `run`, `lint` or `diff`."""
    syntaxes: dict[str, Syntax] = {"github": "github", "json": "json", "sarif": "json", "junit": "xml", "html": "xml"}
    return syntaxes.get(report_format, "text")
