"""A spinner on stderr for runs that take long enough to need one."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vowlc.grammar.source import printable
from vowlc.redaction import redact

_PATIENCE = 0.7  # Seconds. Shorter runs do not even import Rich.


@contextmanager
def spinner() -> Iterator[Callable[[str], None] | None]:
    """Gives the function that sets its text, or None where stderr is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    doing, done = [""], threading.Event()

    def show() -> None:
        if done.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = (SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
            task = progress.add_task(doing[-1], total=None)
            while not done.wait(0.1):
                progress.update(task, description=doing[-1])

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield lambda text: doing.append(printable(redact(text)))
    finally:
        done.set()
        thread.join()
