"""Times that no change to vowlc's Python can undercut, taken in the same race as the tools'."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from subprocess import CompletedProcess

from harness.scenario import Answer, Side

HERE = Path(__file__).parent
IMPORTING, IN_ENGINE, READING = "importing the libraries", "inside the engine", "only reading"


def with_floors(sides: Sequence[Side], format: str | None = None, engine: str = "duckdb") -> list[Side]:
    """The first side is vowlc's. With a format, one more only decodes the folder's files."""
    ours = sides[0]

    def side(label: str, program: str, arguments: Sequence[str | Path], check) -> Side:
        return Side(ours.tool, ["python", HERE / program, *arguments], check, stands_in_as=label)

    def check_importing(run: CompletedProcess[str]) -> Answer:
        run.check_returncode()
        return Answer("no check", is_right=False, sets_bar=False)

    def check_in_engine(run: CompletedProcess[str]) -> Answer:
        return replace(ours.check(run), seconds=float(re.search("seconds: (.+)", run.stderr)[1]), sets_bar=False)

    def check_reading(run: CompletedProcess[str]) -> Answer:
        return Answer(f"{int(run.stdout):,} rows, no check", is_right=False, sets_bar=False)

    return [
        *sides,
        side(IMPORTING, "importing.py", [engine], check_importing),
        side(IN_ENGINE, "in_engine.py", ours.command[1:], check_in_engine),
        *([side(READING, "reading.py", [format], check_reading)] if format else []),
    ]
