"""`vowlc init`."""

import shlex
from pathlib import Path

import click

from vowlc.cli import shared
from vowlc.cli.console import print_message, print_output
from vowlc.drafting.draft import draft
from vowlc.grammar.source import Mistake
from vowlc.runtime.connection import EngineError
from vowlc.runtime.sources import given_source
from vowlc.runtime.writing import staged


@click.command("init")
@click.argument("sources", metavar="[PATH|URL]...", nargs=-1, type=shared.PATH_LIKE)
@shared.data
@click.option("--connect", multiple=True, metavar="URL", help="A database: postgres://user@host/name.")
@click.option("--encoding", metavar="NAME", help="Of the CSV and JSON files, if not UTF-8.")
@click.option("--null", "nulls", multiple=True, metavar="TEXT", help="A CSV cell that means NULL, such as NA.")
@click.option("--decimal-separator", type=click.Choice([".", ","]), help="Of numbers in the CSV files.")
@click.option("--table", multiple=True, metavar="NAME", help="Draft only this table.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="Limit each statement.")
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help="A new file, in place of stdout.")
def command(
    sources: tuple[str, ...],
    data: tuple[str, ...],
    connect: tuple[str, ...],
    encoding: str | None,
    nulls: tuple[str, ...],
    decimal_separator: str | None,
    table: tuple[str, ...],
    timeout: float | None,
    output: Path | None,
) -> None:
    """Draft a contract from data files or a database.

    The draft has the tables, their columns and types, and those simple rules that the data meets today.
    """
    paths = [*data, *(each for each in sources if "://" not in each)]
    urls = [*connect, *(each for each in sources if "://" in each)]
    if (
        (urls and paths)
        or urls[1:]
        or (source := given_source(paths, urls, encoding, nulls, decimal_separator)) is None
    ):
        raise click.UsageError("give either data files or one database")
    if output and output.exists():
        raise Mistake(f"{output} exists already", help="choose another name, or remove it")
    try:
        drafted = draft(source, table, output, timeout)
    except EngineError as error:
        raise Mistake(str(error)) from None
    except OSError as error:
        raise Mistake(f"{error.filename}: {error.strerror}") from None
    for null in drafted.found_nulls:
        note = f"`{null}` stands among numbers or dates, so it was read as NULL"
        print_message(f"note: {note}. To keep it as text, pass `--null ''`")
    if output is None:
        print_output(drafted.text, "json")
        return
    with staged(output.parent) as folder:
        (folder / output.name).write_bytes(drafted.text.encode())
    # A URL may hold a password, so it is not repeated.
    where = ["--connect", "URL"] if urls else [word for path in paths for word in ("--data", path)]
    where += ["--encoding", encoding] if encoding else []
    where += ["--decimal-separator", decimal_separator] if decimal_separator else []
    where += [word for null in filter(None, (*nulls, *drafted.found_nulls)) for word in ("--null", null)]
    run = shlex.join(["vowlc", "run", str(output), *(() if drafted.has_server else where)])
    print_message(f"Drafted {output}. Tighten it, then: {run}")
