"""vowlc with its default report, which also fetches a few failing rows of each fault."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from subprocess import CompletedProcess

from harness.scenario import Answer, Side

TERMINAL = "the default report"


def with_terminal(sides: Sequence[Side], folder: Path) -> list[Side]:
    """The first side is vowlc's, and its command ends in `--format json`."""
    counts = sorted(json.loads((folder / "expected.json").read_text()).values())

    def check(run: CompletedProcess[str]) -> Answer:
        found = re.findall(r"^(?:FAILED|WARNED|ERROR) .*\n\D*([\d,]+)", run.stdout, re.MULTILINE)
        if sorted(int(each.replace(",", "")) for each in found) != counts:
            raise ValueError(f"the report counts {found}, not {counts}")
        return Answer(f"{len(counts)} faults, exact counts", is_right=True, sets_bar=False)

    return [*sides, replace(sides[0], command=sides[0].command[:-2], check=check, stands_in_as=TERMINAL)]
