"""The command line. A command's module is imported only when it is called."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from io import StringIO, TextIOWrapper
from pathlib import Path
from typing import Any

import click

from vowlc.cli.console import discard_stream, print_error, print_lines
from vowlc.cli.signals import raise_on_signals, was_interrupted
from vowlc.grammar.source import Mistake, describe_os_error
from vowlc.redaction import RedactionScope, register_url_secrets

_RUN_ELSEWHERE = ("check", "scan", "test", "validate", "verify")  # What other tools call it.


@contextmanager
def _report_errors() -> Iterator[None]:
    """Exit with 2 on any error. Click and Python would exit with 1, which means that the data is bad."""
    try:
        yield
    except click.exceptions.Exit:
        raise
    except (Exception, KeyboardInterrupt) as error:
        if was_interrupted() or isinstance(error, KeyboardInterrupt):
            print_error("interrupted")
        elif isinstance(error, click.ClickException):
            error.show(usage := StringIO())
            print_lines(usage.getvalue())
        elif isinstance(error, Mistake):
            print_error(error)
        elif isinstance(error, OSError):
            discard_stream(sys.stdout)  # Click writes `--help` itself.
            print_error(describe_os_error(error))
        elif isinstance(error, MemoryError):
            print_error("out of memory")
        else:
            import traceback

            print_lines(traceback.format_exc())
            print_error("this is a bug in vowlc; please report it with the lines above")
        raise SystemExit(2) from None


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in Path(__file__).with_name("commands").glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.commands.{cmd_name}").command if cmd_name in self.list_commands(ctx) else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in _RUN_ELSEWHERE and not ctx.resilient_parsing:
            ctx.fail(f"No such command '{args[0]}'. `vowlc run` checks data, and `vowlc lint` a contract.")
        return super().resolve_command(ctx, args)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        with RedactionScope().activate():
            return super().main(*args, **kwargs)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for argument in args:
            register_url_secrets(argument)
        with _report_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _report_errors():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="vowlc")
def cli() -> None:
    """Compile, lint and run data contracts.

    Start with `vowlc init DATA -o my.odcs.yaml`, then `vowlc run my.odcs.yaml`.

    Exits with 0 if all is well, 1 if a check failed, and 2 if something could not be done.
    """


def main() -> None:
    # A run builds many small trees and keeps them, so the collector's usual pace only rescans them.
    gc.set_threshold(1_000_000, 50, 100)
    if isinstance(sys.stdout, TextIOWrapper):  # A Windows pipe cannot encode every name that a report quotes.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with raise_on_signals(), _report_errors():
            cli()
    finally:
        gc.freeze()  # Spares the interpreter a last collection of all that was imported.
