"""What a built-in is, and how to find one. Its parameters are read from its function's annotations."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from decimal import Decimal
from enum import StrEnum
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Annotated, get_args

from vowlc.compiler import ir
from vowlc.compiler.ir import Rule
from vowlc.compiler.threshold import Constant
from vowlc.grammar.pattern import Pattern
from vowlc.grammar.source import Mistake
from vowlc.records import Record


class Kind(StrEnum):
    COLUMN = "a column"
    COLUMNS = "a list of columns"
    VALUE = "a constant"
    VALUES = "a list of constants"
    BOUND = "a constant or a column"
    NUMBER = "a number"
    LENGTH = "a whole number"
    FLAG = "true or false"
    REGEXES = "a list of regular expressions"
    LIKES = "a list of LIKE patterns"
    CRITERIA = "a list of conditions"


Column = Annotated[ir.Column, Kind.COLUMN]
Columns = Annotated[tuple[ir.Column, ...], Kind.COLUMNS]
Value = Annotated[Constant, Kind.VALUE]
Values = Annotated[tuple[Constant, ...], Kind.VALUES]  # Without NULL.
Bound = Annotated[Constant | ir.Column, Kind.BOUND]
Number = Annotated[Decimal, Kind.NUMBER]
Length = Annotated[int, Kind.LENGTH]
Flag = Annotated[bool, Kind.FLAG]
Regexes = Annotated[tuple[Pattern, ...], Kind.REGEXES]
Likes = Annotated[tuple[Pattern, ...], Kind.LIKES]
Criteria = Annotated[ir.Predicate, Kind.CRITERIA]  # Met by the rows for which one of the criteria is false.

NON_BLOCKING = "_non_blocking"  # Any audit's name may end in this.

# Every built-in takes these too.
COMMON = {"condition": "Only the rows that meet it are looked at.", "blocking": "With `false`, a failure only warns."}


class Parameter(Record):
    name: str
    kind: Kind
    is_required: bool
    default: object = None

    def __str__(self) -> str:
        if self.is_required:
            return self.name
        return f"[{self.name}]" if self.default is None else f"{self.name} := {str(self.default).lower()}"


class Builtin(Record, dict=True):
    function: Callable[..., Rule]
    is_statistical: bool  # Whether it sums up the values that are there, and so is blind to NULL.

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        return {
            name: Parameter(name, _kind(each.annotation), each.default is each.empty, each.default)
            for name, each in inspect.signature(self.function).parameters.items()
        }

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(map(str, self.parameters.values()))})"


def _kind(annotation: object) -> Kind:
    first, second = get_args(annotation)
    return second if isinstance(second, Kind) else _kind(first)  # The annotation is `Column`, or `Column | None`.


_DEFINED: dict[str, Builtin] = {}


def builtin[F: Callable[..., Rule]](function: F) -> F:
    _DEFINED[function.__name__] = Builtin(function, is_statistical=False)
    return function


def statistical[F: Callable[..., Rule]](function: F) -> F:
    _DEFINED[function.__name__] = Builtin(function, is_statistical=True)
    return function


@cache
def builtins() -> Mapping[str, Builtin]:
    """By name, from every module of the folder `library`."""
    for module in pkgutil.iter_modules([str(Path(__file__).with_name("library"))]):
        import_module(f"{__package__}.library.{module.name}")
    return _DEFINED


def builtin_named(name: str) -> Builtin | None:
    return builtins().get(name.lower().removesuffix(NON_BLOCKING))


def bad_argument(message: str, help: str = "") -> Mistake:
    return Mistake(message, None, "bad-audit-argument", help)
