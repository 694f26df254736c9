"""The settings of one validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

from vowlc.compiler.options import Options
from vowlc.errors import ArgumentValueError, raising, require_choice, wrong_type
from vowlc.outputs import CheckInfo, OutputMode
from vowlc.records import replace
from vowlc.settings import find_settings


@dataclass
class ValidationConfig:
    max_failed_rows: int = -1  # Of each check. -1 for all.
    output_mode: OutputMode = "failed_rows"
    annotated_check_info: CheckInfo = "names"
    allow_tables: Sequence[str] = ()
    variables: Mapping[str, object] = field(default_factory=dict)
    source_dialect: str | None = None
    server: str | None = None
    select: Sequence[str] = ()
    strict: bool = False
    timeout: float | None = None
    no_extra_columns: bool = False
    now: datetime | None = None  # What ages are counted from. With no zone, it is in UTC.
    trusted_hosts: Sequence[str] = ()
    enable_row_security: bool = False

    def __post_init__(self) -> None:
        if type(self.max_failed_rows) is not int:
            raise wrong_type("max_failed_rows", self.max_failed_rows, "a whole number")
        if self.max_failed_rows < -1:
            raise ArgumentValueError("`max_failed_rows` must be 0 or more, or -1 for all rows")
        if self.timeout is not None and not isinstance(self.timeout, int | float):
            raise wrong_type("timeout", self.timeout, "a number of seconds")
        if self.timeout is not None and not self.timeout > 0:
            raise ArgumentValueError("`timeout` must be above 0, or None for no limit")
        require_choice("output_mode", self.output_mode, get_args(OutputMode))
        require_choice("annotated_check_info", self.annotated_check_info, get_args(CheckInfo))
        self.allow_tables, self.select = texts("allow_tables", self.allow_tables), texts("select", self.select)
        self.trusted_hosts = texts("trusted_hosts", self.trusted_hosts)


def texts(name: str, given: object) -> tuple[str, ...]:
    """One text counts as a list of one, not of its letters."""
    items = [given] if isinstance(given, str) else given
    if not isinstance(items, list | tuple | set | frozenset) or not all(isinstance(each, str) for each in items):
        raise wrong_type(name, given, "a list of strings")
    return tuple(items)


def read_options(
    variables: Mapping[str, object] | None,
    source_dialect: str | None,
    server: str | None,
    allow_tables: Sequence[str],
    now: datetime | None = None,
    no_extra_columns: bool = False,
) -> Options:
    """The arguments, over the settings of the working folder."""
    if variables is not None and not isinstance(variables, Mapping):
        raise wrong_type("variables", variables, "a dict from names to values")
    if now is not None and not isinstance(now, datetime):
        raise wrong_type("now", now, "a datetime")
    with raising(ArgumentValueError):
        options = Options.over(find_settings(Path()), variables, source_dialect, texts("allow_tables", allow_tables))
    now = now.astimezone(UTC).replace(tzinfo=None) if now and now.tzinfo else now
    return replace(options, server=server, now=now, forbids_extra_columns=bool(no_extra_columns))
