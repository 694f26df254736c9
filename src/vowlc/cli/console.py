"""The only writer of stdout and stderr."""

import os
import sys
from contextlib import suppress
from typing import TextIO

import click

from vowlc.escaping import Syntax, escape_commands
from vowlc.grammar.source import Mistake, printable
from vowlc.redaction import redact


def print_output(text: str, syntax: Syntax = "text") -> None:
    """Write a command's result to stdout. If the reader has closed the pipe, the exit code is still the result's."""
    text = escape_commands(text, syntax)
    try:
        if syntax in ("text", "github"):
            click.echo(text, nl=False, color=False if os.environ.get("NO_COLOR") else None)
        else:  # A document is UTF-8 in every locale.
            click.echo(text.encode(errors="backslashreplace"), nl=False)
    except OSError as error:
        discard_stream(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise Mistake(f"cannot write to stdout: {error.strerror}") from None


def print_message(message: str, *, label: str = "") -> None:
    """Write `message` to stderr, on one line."""
    _write_stderr(label + printable(redact(message)))


def print_error(error: object) -> None:
    print_message(str(error), label=f"{click.style('error', fg='red', bold=True)}: ")


def print_lines(text: str) -> None:
    """Write a usage message or a traceback to stderr."""
    _write_stderr("\n".join(map(printable, redact(text).rstrip("\n").split("\n"))))


def discard_stream(stream: TextIO) -> None:
    """Redirect a broken stream to the null device. Python exits with 120 if its last flush fails."""
    with suppress(OSError), open(os.devnull, "wb") as null_device:
        os.dup2(null_device.fileno(), stream.fileno())


def _write_stderr(text: str) -> None:
    try:
        click.echo(escape_commands(text, "text"), err=True)
    except OSError:
        discard_stream(sys.stderr)
