"""`vowlc diff`."""

import json
from pathlib import Path
from typing import Any

import click

from vowlc.cli import shared
from vowlc.cli.console import print_message, print_output
from vowlc.cli.revisions import read_revision
from vowlc.escaping import get_syntax
from vowlc.grammar.source import Mistake, Source, printable, read_source
from vowlc.linter.diff.changes import Change, Comparison, compare
from vowlc.linter.settings import LintSettings
from vowlc.redaction import redact


@click.command("diff", short_help="Show what changed in a contract, and whom it breaks.")
@click.argument("old", type=shared.PATH_LIKE)
@click.argument("new", type=shared.PATH_LIKE)
@click.option("--format", type=click.Choice(["text", "json"]), default="text", help="How to print the changes.")
@shared.reading_options
def command(old: str, new: str, format: str, **reading: Any) -> None:
    """Show what changed between two versions of a contract, and whom it breaks.

    Each is a file, or REVISION:PATH in git. OLD may be just a revision, such as `main`, for NEW as it was there.
    Exits with 1 if a change breaks consumers or producers and the major version has not gone up.
    """
    after = _read(new)
    path = Path(after.path)
    before = _read(old) if ":" in old or Path(old).exists() else read_revision(old, f"./{path.name}", path)
    if before is None:
        print_message(f"{new} is new since {old}.")
    comparison = compare(before or after, after, LintSettings(shared.read_options(**reading)))
    is_allowed = comparison.is_major or not comparison.is_breaking
    text = _as_json(comparison, after, is_allowed) if format == "json" else _as_text(comparison)
    print_output(f"{text}\n", get_syntax(format))
    raise SystemExit(0 if is_allowed else 1)


def _read(written: str) -> Source:
    revision, _, name = written.partition(":")
    if not name or Path(written).exists():
        return read_source(Path(written))
    if source := read_revision(revision, name, Path(name)):
        return source
    raise Mistake(f"`{revision}` has no file `{name}`")


def _whom(change: Change) -> list[str]:
    return [str(each.name).lower() for each in change.breaks]


def _as_text(comparison: Comparison) -> str:
    lines = []
    for change in comparison.changes:
        label = f"breaks {' and '.join(_whom(change))}" if change.breaks else "compatible"
        said = printable(f"{change.subject}: {redact(change.message)}")
        lines.append(f"{click.style(label, fg='red' if change.breaks else 'green', bold=True)}: {said}")
    if not comparison.is_breaking:
        return "\n".join([*lines, "Nothing breaks." if lines else "No change to the tables, columns or rules."])
    verdict = "which announces the break" if comparison.is_major else "but a break needs a new major version"
    old, new = comparison.old_version or "none", comparison.new_version or "none"
    versions = printable(f"is still {old}" if old == new else f"goes from {old} to {new}")
    return "\n".join([*lines, f"The version {versions}, {verdict}."])


def _as_json(comparison: Comparison, new: Source, is_allowed: bool) -> str:
    changes = [
        {
            "subject": each.subject,
            "message": redact(each.message),
            "breaks": _whom(each),
            "in": "new" if each.span.source is new else "old",
            "line": each.span.first.line,
        }
        for each in comparison.changes
    ]
    versions = {"old_version": comparison.old_version, "new_version": comparison.new_version}
    status = {"status": "passed" if is_allowed else "failed", "breaking": comparison.is_breaking}
    return json.dumps({"format": 1, **status, **versions, "changes": changes}, indent=1)
