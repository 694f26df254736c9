"""`vowlc audit`."""

from pathlib import Path
from typing import Any

import click

from vowlc.cli.commands.run import JobCommand, do_job, job_options
from vowlc.compiler.audits.project import Project
from vowlc.grammar.source import Mistake
from vowlc.records import replace

VERBOSE_ROWS = 20


@click.command("audit", cls=JobCommand, short_help="Run the audits of a Vulcan or SQLMesh project.")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.option("-p", "--project", type=click.Path(path_type=Path), metavar="DIR", help="DIR, as SQLMesh takes it.")
@click.option("--model", multiple=True, metavar="GLOB", help="Audit only these models.")
@click.option("--plan", is_flag=True, help="Audit each model's SELECT over its sources, not its published table.")
@click.option("--fail-fast", is_flag=True, help="Stop at the first blocking failure.")
@click.option("-v", "--verbose", is_flag=True, help=f"Show up to {VERBOSE_ROWS} failing rows an audit.")
@job_options
def command(
    folder: Path | None,
    project: Path | None,
    model: tuple[str, ...],
    plan: bool,
    fail_fast: bool,
    verbose: bool,
    **given: Any,
) -> None:
    """Run the audits of a Vulcan or SQLMesh project, upstream models first.

    DIR is the project's folder; the default is the working one.
    With no --data, --connect or --server, the default gateway is used if it is a DuckDB file.
    """
    if folder and project:
        raise click.UsageError("name one project, with or without -p")
    if verbose and given["show_rows"] is None:
        given["show_rows"] = VERBOSE_ROWS
    do_job(
        lambda: [_read_project(folder or project or Path())],
        lambda options: replace(options, models=model, is_unpublished=plan, fails_fast=fail_fast),
        **given,
    )


def _read_project(root: Path) -> Project:
    if not root.is_dir():
        raise Mistake(f"{root}: there is no such folder", help="pass the project's folder with `-p`")
    project = Project.read(root)
    if not (project.files or project.externals or project.python or project.unreadable):
        raise Mistake(
            f"{root}: the folder holds no audit project", help="it needs `.sql` files in `models` or `audits`"
        )
    return project
