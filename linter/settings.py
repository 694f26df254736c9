"""`[tool.vowlc.lint]`: which rules run, and how hard they judge."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from msgspec import field

from vowlc.compiler.options import Options
from vowlc.dialects import dialect_named
from vowlc.grammar.source import Mistake
from vowlc.grammar.spelling import did_you_mean
from vowlc.linter.findings import Severity
from vowlc.linter.registry import rule_named
from vowlc.records import Record
from vowlc.settings import Settings, find_settings

_KINDS = {
    "select": list,
    "ignore": list,
    "severity": dict,
    "dialects": list,
    "exclude": list,
    "strict": bool,
    "baseline": str,
}
_WORDS = {list: "a list", dict: "a table", bool: "true or false", str: "a string"}


class LintSettings(Record):
    options: Options = field(default_factory=Options)  # How to read, as for `compile` and `run`.
    select: tuple[str, ...] = ()  # With none, every rule.
    ignore: tuple[str, ...] = ()
    severity: Mapping[str, Severity] = field(default_factory=dict)
    dialects: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()  # Globs, from `folder`, of what a search leaves out.
    strict: bool = False
    baseline: Path | None = None
    folder: Path = field(default_factory=Path)

    def __post_init__(self) -> None:
        for name in (*self.select, *self.ignore, *self.severity):
            rule_named(name)
        for name in self.dialects:
            dialect_named(name)

    def runs(self, rule: str) -> bool:
        # A file that does not parse has had no rule applied, so it can never pass.
        return rule == "syntax" or (rule not in self.ignore and (not self.select or rule in self.select))

    def excludes(self, path: Path) -> bool:
        if not self.exclude or not path.resolve().is_relative_to(folder := self.folder.resolve()):
            return False
        name = path.resolve().relative_to(folder).as_posix()
        return any(fnmatchcase(name, glob) or fnmatchcase(name, f"{glob.rstrip('/')}/*") for glob in self.exclude)

    @staticmethod
    def found_from(folder: Path) -> LintSettings:
        """From the nearest `vowlc.toml` or `pyproject.toml`. Raises a `Mistake` if they are wrong."""
        settings = find_settings(folder)
        try:
            return _read(settings, settings.lint, settings.file.parent if settings.file else folder)
        except Mistake as mistake:
            raise Mistake(f"{settings.file}: {mistake.message}", help=mistake.help) from None


def _read(settings: Settings, table: Mapping[str, Any], folder: Path) -> LintSettings:
    for key, value in table.items():
        if key not in _KINDS:
            raise Mistake(f"`lint.{key}` is no setting", help=did_you_mean(key, _KINDS))
        if type(value) is not _KINDS[key]:
            raise Mistake(f"`lint.{key}` must be {_WORDS[_KINDS[key]]}")
    for name, level in table.get("severity", {}).items():
        if level not in list(Severity):
            raise Mistake(f"the severity of `{name}` must be error, warning or note")

    def names(key: str) -> tuple[str, ...]:
        return tuple(map(str, table.get(key, ())))

    return LintSettings(
        Options.over(settings),
        names("select"),
        names("ignore"),
        {name: Severity(level) for name, level in table.get("severity", {}).items()},
        names("dialects"),
        names("exclude"),
        table.get("strict", False),
        folder / table["baseline"] if "baseline" in table else None,
        folder,
    )
