"""Write the figures in results.json, the rival queries and the scans into docs/performance.md, and draw its chart.

Each part goes between `<!-- NAME -->` and `<!-- /NAME -->`. A part whose markers the page lacks is left out.
"""

import re

from harness.chart import draw
from harness.report import alone, beside_peers, floors, terminal
from harness.results import RESULTS, load
from harness.tools import ROOT
from rivals import rival_table
from scans import scan_table

PAGE = ROOT / "docs/performance.md"


def main() -> None:
    if not (results := load()):
        raise SystemExit(f"{RESULTS} has no figures: use run.py --save")
    parts = {
        "hardware": lambda: "; ".join(sorted({result.hardware for result in results.values()})) + ".",
        "peers": lambda: beside_peers(results),
        "alone": lambda: alone(results),
        "floors": lambda: floors(results),
        "terminal": lambda: terminal(results),
        "rivals": rival_table,
        "scans": scan_table,
    }
    page = re.sub(
        r"<!-- (\w+) -->.*?<!-- /\1 -->",
        lambda found: f"<!-- {found[1]} -->\n\n{parts[found[1]]()}\n\n<!-- /{found[1]} -->",
        PAGE.read_text("utf-8"),
        flags=re.DOTALL,
    )
    PAGE.write_text(page, "utf-8")
    draw(results.values(), PAGE.with_suffix(".svg"))


if __name__ == "__main__":
    main()
