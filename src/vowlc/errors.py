"""What the Python API raises. Bad data raises nothing: it gives a result that has not passed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from vowlc.grammar.source import Mistake, describe_os_error
from vowlc.redaction import redact
from vowlc.runtime.connection import EngineError


class VowlcError(Exception):
    def __init__(self, message: object = "") -> None:
        super().__init__(redact(str(message)))


class ArgumentTypeError(VowlcError, TypeError):
    pass


class ArgumentValueError(VowlcError, ValueError):
    pass


class ContractError(VowlcError, ValueError):
    """The contract cannot be read."""


class DataError(VowlcError, OSError):
    """The data cannot be reached, or an output cannot be written."""


@contextmanager
def raising(kind: type[VowlcError]) -> Iterator[None]:
    try:
        yield
    except (Mistake, EngineError) as error:
        raise kind(str(error)) from None
    except OSError as error:
        if isinstance(error, VowlcError):
            raise
        raise DataError(describe_os_error(error)) from None


def wrong_type(name: str, value: object, accepted: str) -> ArgumentTypeError:
    kind = type(value)
    spelt = f"{kind.__module__.partition('.')[0]}.{kind.__name__}".removeprefix("builtins.")
    return ArgumentTypeError(f"`{name}` must be {accepted}, not {spelt}")


def require_choice(name: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise ArgumentValueError(f"`{name}` must be one of {', '.join(map(repr, choices))}, not {value!r}")
