"""Turns termination signals into an exception, so that queries are canceled and temporary files removed."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_SIGNALS = [signal.Signals[name] for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_received_signals: list[int] = []


def was_interrupted() -> bool:
    """Whether a signal arrived. A driver may have replaced the `KeyboardInterrupt` with an error of its own."""
    return bool(_received_signals)


@contextmanager
def raise_on_signals() -> Iterator[None]:
    """Raise `KeyboardInterrupt` in the main thread on each signal. After the block, signals are ignored."""
    for number in _SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:  # As `nohup` sets it.
            signal.signal(number, _interrupt)
    try:
        yield
    finally:
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_IGN)


def _interrupt(number: int, frame: FrameType | None) -> None:
    is_unwinding = was_interrupted() and sys.exception() is not None
    _received_signals.append(number)
    if not is_unwinding:  # A second exception would abort the cleanup that the first one started.
        raise KeyboardInterrupt
