"""Each result of a session, joined with the rule that it came from and the connection that can give its rows."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from vowlc.compiler.ir import Check
from vowlc.compiler.odcs.entries import quality_entry
from vowlc.compiler.plan import Unit
from vowlc.outputs import CheckInfo
from vowlc.records import Record, replace
from vowlc.running import Session, Share
from vowlc.runtime.results import Report, Result
from vowlc.runtime.values import jsonable


class Outcome(Record, eq=False):
    result: Result
    share: Share
    check: Check | None  # None under a stored plan.
    name: str  # The name that the contract gives the rule, if it is the only one in its table. Else the id.
    entry: dict[str, Any]  # What the contract says under `quality`.

    @property
    def id(self) -> str:
        return self.result.check.id

    @property
    def schema(self) -> str:
        return next(iter(self.result.check.tables), "")

    @property
    def key(self) -> str:
        return f"{self.schema}::{self.name}"

    @property
    def target(self) -> str:
        return f"{self.schema}.{self.check.column.name}" if self.check and self.check.column else self.schema

    @property
    def tables(self) -> str:
        return ", ".join(sorted(self.result.check.tables))

    @property
    def has_rows(self) -> bool:
        """Under a threshold such as `> 50`, the rows that were counted are not what is wrong."""
        check = self.result.check
        if self.id in self.share.given_rows:
            return self.result.is_unmet
        can_list = check.rows_sql is not None or (self.check is not None and check.unit is not Unit.VALUE)
        return self.result.is_unmet and can_list and bool(self.result.value) and check.threshold.is_met_by(0)

    @property
    def row_count(self) -> int:
        """How many rows fail, where the value tells."""
        if self.id in self.share.given_rows:
            return len(self.share.given_rows[self.id])
        value = jsonable(self.result.value)
        is_count = self.has_rows and self.result.check.unit in (Unit.ROWS, Unit.LISTED)
        return int(value) if is_count and isinstance(value, int | float) else 0

    def info(self, preset: CheckInfo) -> str:
        """Its item in a `check_info` array."""
        check = self.result.check
        summary = {"dimension": check.dimension or None, "tags": self.entry.get("tags"), "target": self.target}
        definition = self.entry or {"description": check.description or check.says}
        details = {
            "names": {},
            "summary": summary,
            "full": {**definition, **summary, "check_id": self.id, "expected": str(check.threshold)},
        }
        return json.dumps({"check_name": self.name, **details[preset]}, ensure_ascii=False)

    def record(self) -> dict[str, Any]:
        """Its entry in `summary.json`."""
        check = self.result.check
        return {
            "id": self.id,
            "name": self.name,
            "status": self.result.status.upper(),
            "details": self.result.message,
            "actual_value": jsonable(self.result.value),
            "expected_value": str(check.threshold),
            "failed_rows_count": self.row_count,
            "schema_name": self.schema,
            "target": self.target,
            "dimension": check.dimension or None,
            "tables_in_query": sorted(check.tables),
            "path": check.place.path,
            "line": check.place.line,
        }


def outcomes(session: Session, report: Report) -> list[Outcome]:
    """In the report's order."""
    found = list(_joined(session))
    authored = [str(entry.get("id") or entry.get("name") or "") for *_, entry in found]
    uses = Counter((result.check.tables[:1], name) for (result, *_), name in zip(found, authored, strict=True))
    by_id = {
        result.check.id: Outcome(
            result, share, check, name if name and uses[result.check.tables[:1], name] == 1 else result.check.id, entry
        )
        for (result, share, check, entry), name in zip(found, authored, strict=True)
    }
    return [replace(by_id[result.check.id], result=result) for result in report.results]


def _joined(session: Session) -> Iterator[tuple[Result, Share, Check | None, dict[str, Any]]]:
    for share in session.shares:
        checks = {check.id: check for check in share.binder.program.checks} if share.binder else {}
        for result in share.results:
            check = checks.get(result.check.id)
            yield result, share, check, quality_entry(check.span) if check else {}
