"""How each engine spells the primitives that checks are made of.

A dialect is the module of this package that bears its name and defines `DIALECT`.
"""

import os
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from vowlc.grammar.source import Mistake
from vowlc.grammar.spelling import did_you_mean

if TYPE_CHECKING:
    from vowlc.dialects.base import Dialect


NAMES: tuple[str, ...]  # Listed by `__getattr__`, so that a run does not pay for it.
ALIASES = {"mssql": "tsql", "sqlserver": "tsql", "postgresql": "postgres"}
_FOLDER = Path(__file__).parent


def dialect_named(name: str) -> Dialect:
    canonical = ALIASES.get(name.lower(), name.lower())
    if not _is_dialect(canonical):
        names = _names()
        raise Mistake(f"unknown dialect `{name}`", help=did_you_mean(name, names) or f"choose from {', '.join(names)}")
    dialect: Dialect = import_module(f"{__name__}.{canonical}").DIALECT
    return dialect


def grammar_named(name: str) -> str | None:
    """sqlglot's name for the SQL of an engine. We read more dialects than we write."""
    from sqlglot.dialects import DIALECT_MODULE_NAMES

    canonical = ALIASES.get(name.lower(), name.lower())
    if canonical in DIALECT_MODULE_NAMES:
        return canonical
    return dialect_named(canonical).grammar if _is_dialect(canonical) else None


@cache
def _is_dialect(name: str) -> bool:
    """By its text, since importing every module would be slow."""
    return f"{name}.py" in os.listdir(_FOLDER) and b"\nDIALECT = " in (_FOLDER / f"{name}.py").read_bytes()


def _names() -> tuple[str, ...]:
    return tuple(sorted(file.stem for file in _FOLDER.glob("*.py") if _is_dialect(file.stem)))


def __getattr__(name: str) -> tuple[str, ...]:
    if name != "NAMES":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _names()
