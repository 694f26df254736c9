"""The options that several commands take, and what they turn into."""

from collections.abc import Callable, Collection, Sequence
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from vowlc.compiler.inputs import Input
from vowlc.compiler.odcs.contract import Contract
from vowlc.compiler.options import Options, Window
from vowlc.compiler.threshold import Constant
from vowlc.dialects.types import Family
from vowlc.grammar.source import Mistake
from vowlc.records import replace
from vowlc.runtime.files.paths import format_of
from vowlc.settings import find_settings

PATH_LIKE = click.Path(readable=False)  # Any text, which the shell completes as a path.


def together[F: Callable[..., Any]](*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def pairs(ctx: click.Context, parameter: click.Parameter, values: Sequence[str]) -> list[tuple[str, str]]:
    """For options that take `NAME=VALUE`."""
    for value in values:
        if "=" not in value or value.startswith("="):
            raise click.BadParameter(f"`{value}` is not of the form {parameter.metavar}")
        if click.format_filename(value) != value:  # Python keeps such bytes as surrogates, which no engine takes.
            raise click.BadParameter(f"`{click.format_filename(value)}` is not UTF-8")
    return [(name.strip(), rest) for name, _, rest in (value.partition("=") for value in values)]


def moment(ctx: click.Context, parameter: click.Parameter, text: str | None) -> datetime | None:
    """For options that take a date or a time. As an `--end`, a date means that whole day."""
    if text is None:
        return None
    match Constant(text.strip(), Family.TEXT).read(Family.TIMESTAMP):
        case datetime() as instant:
            return instant
        case date() as day:
            return datetime.combine(day, time.max if parameter.name == "end" else time.min)
    raise click.BadParameter(f"`{text}` is no date or time, such as 2024-03-01 or '2024-03-01 12:00'")


def folder(ctx: click.Context, parameter: click.Parameter, text: str | None) -> Path | None:
    """For `-o DIR`, where `-o report.html` would make a folder of that name."""
    if text is None:
        return None
    if "://" in text:
        raise click.BadParameter("it takes a local directory, not a URL")
    if text.lower().endswith((".html", ".json", ".xml", ".csv", ".parquet", ".sql")) and not Path(text).is_dir():
        raise click.BadParameter(f"it takes a folder. To save what is printed, write `> {text}`")
    return Path(text)


def dialects(ctx: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    """For the shell to complete. Aliases are accepted too, so the option is no `Choice`."""
    from vowlc.dialects import NAMES

    return [name for name in NAMES if name.startswith(typed)]


def _definitions(ctx: click.Context, parameter: click.Parameter, paths: tuple[Path, ...]) -> tuple[Path, ...]:
    for path in paths:
        if format_of(path) not in (None, "json") and path.suffix != ".txt" and path.is_file():
            raise click.BadParameter(f"{path} is data, not a contract. Pass it as `vowlc run CONTRACT --data {path}`")
    return paths or (Path(),)


data = click.option(
    "--data",
    multiple=True,
    type=PATH_LIKE,
    metavar="[TABLE=]PATH",
    help="A file, a folder of <table>.<ext>, or a glob.",
)
paths = click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path), callback=_definitions)


def reading_options[F: Callable[..., Any]](command: F) -> F:
    """They arrive as the keyword arguments of `read_options`."""
    return together(
        click.option("--server", metavar="NAME", help="An entry of the contract's `servers`."),
        click.option("--var", multiple=True, metavar="VAR=VALUE", callback=pairs, help="The value of ${VAR}."),
        click.option(
            "--source-dialect",
            metavar="DIALECT",
            shell_complete=dialects,
            help="The dialect that SQL rules are written in.",
        ),
        click.option("--allow-table", multiple=True, metavar="NAME", help="Let SQL rules read an undeclared table."),
    )(command)


def checking_options[F: Callable[..., Any]](command: F) -> F:
    """For the commands that emit checks. All but `no_optimize` are for `read_options` too."""
    return together(
        click.option("--start", metavar="TIME", callback=moment, help="The first date or time that audits look at."),
        click.option("--end", metavar="TIME", callback=moment, help="The last one. A date means that whole day."),
        click.option("--now", metavar="TIME", callback=moment, help="Count ages from this time, not from the clock."),
        click.option("--no-extra-columns", is_flag=True, help="Fail on columns that a contract does not declare."),
        click.option("--no-optimize", is_flag=True, help="Use one plain query a check, with no shortcuts."),
    )(command)


def reject_options(names: Collection[str], context: str) -> None:
    """Raise a usage error if the user passed one of the parameters `names`, which have no effect in `context`."""
    ctx = click.get_current_context()
    for parameter in ctx.command.params:
        if parameter.name in names and ctx.get_parameter_source(parameter.name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{parameter.opts[-1]} has no effect {context}")


def reject_inapplicable_options(inputs: Sequence[Input | Mistake]) -> None:
    """Reject the options that apply only to a kind of input that is absent."""
    if all(isinstance(source, Contract) for source in inputs):
        reject_options(("start", "end"), "on contracts: it applies to audits. `run --where` checks a slice of a table")
    elif not any(isinstance(source, Contract | Mistake) for source in inputs):
        reject_options(("no_extra_columns",), "on audits: it applies to contracts")


def read_options(
    server: str | None,
    var: Sequence[tuple[str, str]],
    source_dialect: str | None,
    allow_table: Sequence[str],
    start: datetime | None = None,
    end: datetime | None = None,
    now: datetime | None = None,
    no_extra_columns: bool = False,
) -> Options:
    if start and end and start > end:
        raise click.BadParameter("it is after `--end`", param_hint="--start")
    options = Options.over(find_settings(Path()), dict(var), source_dialect, allow_table)
    return replace(options, server=server, window=Window(start, end), now=now, forbids_extra_columns=no_extra_columns)
