"""Race vowlc's SQL for the dearest checks of the losses against other exact ways to write them."""

import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import duckdb
from harness.report import markdown
from harness.scenario import find_scenarios

REPEAT = 5
_GROUPS = "SELECT sum(n) FROM (SELECT count(*) AS n FROM orders {} GROUP BY order_ref HAVING n > 1)"
_ORPHANS = "SELECT count(*) FROM payments p WHERE {}"
_NO_REFERENCE = "SELECT count_if(NOT ({})) FROM orders"
_NO_DIGEST = "SELECT count_if(NOT ({})) FROM contacts"

RIVALS = {
    ("shop_parquet", "orders.order_ref.unique"): {
        "GROUP BY": _GROUPS.format(""),
        "GROUP BY a hash first": _GROUPS.format(
            "WHERE hash(order_ref) IN (SELECT hash(order_ref) FROM orders GROUP BY 1 HAVING count(*) > 1)"
        ),
        "a window": "SELECT count(*) FROM (SELECT 1 FROM orders QUALIFY count(*) OVER (PARTITION BY order_ref) > 1)",
    },
    ("shop_parquet", "orders.order_ref.pattern"): {
        "a regex": _NO_REFERENCE.format("regexp_full_match(order_ref, 'ORD-[0-9]{10}')"),
        "trimming": _NO_REFERENCE.format("strlen(order_ref) = 14 AND rtrim(order_ref, '0123456789') = 'ORD-'"),
    },
    ("shape_keys", "payments.account_id.relationship"): {
        "NOT IN": _ORPHANS.format("account_id NOT IN (SELECT account_id FROM accounts)"),
        "NOT EXISTS": _ORPHANS.format("NOT EXISTS (FROM accounts a WHERE a.account_id = p.account_id)"),
        "GROUP BY first": "SELECT sum(n) FROM (SELECT account_id, count(*) AS n FROM payments GROUP BY 1)"
        " ANTI JOIN accounts USING (account_id)",
    },
    ("shape_text", "contacts.digest.pattern"): {
        "GLOB": _NO_DIGEST.format("digest <> '' AND NOT digest GLOB '*[!0-9a-f]*'"),
        "trimming": _NO_DIGEST.format("digest <> '' AND rtrim(digest, '0123456789abcdef') = ''"),
    },
}


def our_query(folder: Path, check: str) -> str:
    command = ["run", next(folder.glob("*.odcs.yaml")), "--server", "parquet", "--select", check, "--dry-run"]
    script = subprocess.run([sys.executable, "-m", "vowlc", *command], check=True, capture_output=True, text=True)
    statement, *_ = script.stdout.split(";\n")
    return f"SELECT value FROM ({statement})"


def race(folder: Path, queries: dict[str, str]) -> dict[str, float]:
    times, answers = {name: [] for name in queries}, set()
    with duckdb.connect(config={"async_threads": 0}) as db:
        for path in folder.glob("*.parquet"):
            db.read_parquet(str(path)).create_view(path.stem)
        for name in [*queries] * REPEAT:
            start = perf_counter()
            answers.update(db.execute(queries[name]).fetchall())
            times[name].append(perf_counter() - start)
    if len(answers) != 1:
        raise ValueError(f"the queries disagree: {answers}")
    return {name: median(each) for name, each in times.items()}


def rival_table() -> str:
    scenarios, rows = find_scenarios(), []
    for (scenario, check), rivals in RIVALS.items():
        with TemporaryDirectory() as folder, scenarios[scenario].prepare(Path(folder)):
            times = race(Path(folder), {"vowlc": our_query(Path(folder), check), **rivals})
        others = ", ".join(f"{name} {times[name]:.2f} s" for name in rivals)
        rows.append((f"`{scenario}`", f"`{check}`", f"{times['vowlc']:.2f} s", others))
    return markdown(("scenario", "check", "vowlc's SQL:", "other ways"), rows)


if __name__ == "__main__":
    print(rival_table())
