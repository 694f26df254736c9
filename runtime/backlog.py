"""A run's statements, shared out between two sessions."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, suppress

from vowlc.runtime.connection import EngineError, Failure, Rows
from vowlc.runtime.worker import GRACE_SECONDS

Fetch = Callable[[str, int], Rows]
LogIn = Callable[[], AbstractContextManager[Fetch]]

_POLL_SECONDS = 0.2
_LOGOUT_SECONDS = 1


class Backlog:
    """Each session takes the next statement when it is free. If the second cannot log in, the first does all."""

    def __init__(self, statements: Sequence[str], limit: int, log_in: LogIn) -> None:
        self.answers: dict[tuple[str, int], Future[Rows | None]] = {(sql, limit): Future() for sql in statements}
        self.unclaimed = deque(self.answers.items())
        self._is_assisting = False
        # Unlike an executor's thread, this one does not hold up the exit after an interrupt.
        self.assistant = threading.Thread(target=self._assist, args=(log_in,), daemon=True)
        self.assistant.start()

    def take(self, sql: str, limit: int, fetch: Fetch) -> Rows | None:
        """Works with `fetch` until this statement has its answer. None if it is no part of the backlog, or was lost."""
        if (answer := self.answers.pop((sql, limit), None)) is None:
            return None
        while not answer.done() and self._answer_next(fetch):
            pass
        while not answer.done():
            wait([answer], _POLL_SECONDS)
        return answer.result()

    def close(self, interrupt: Callable[[], object] = lambda: None) -> None:
        """Drop the remaining statements, and call `interrupt` until the second session's statement has ended."""
        self.unclaimed.clear()
        self.answers.clear()
        deadline = time.monotonic() + GRACE_SECONDS
        while self._is_assisting and time.monotonic() < deadline:
            interrupt()
            self.assistant.join(_POLL_SECONDS)
        self.assistant.join(_LOGOUT_SECONDS)

    def _assist(self, log_in: LogIn) -> None:
        # A statement's exception is in its answer. After any other, the first session does the remaining work.
        with suppress(BaseException), log_in() as fetch:
            try:
                self._is_assisting = True
                while self._answer_next(fetch):
                    pass
            finally:
                self._is_assisting = False

    def _answer_next(self, fetch: Fetch) -> bool:
        """Return False if no statement is left. Raise only if the session is lost or interrupted."""
        try:
            request, answer = self.unclaimed.popleft()
        except IndexError:
            return False
        try:
            answer.set_result(fetch(*request))
        except BaseException as error:
            is_lost = isinstance(error, EngineError) and error.failure is Failure.LOST
            if is_lost:
                answer.set_result(None)
            elif not answer.done():
                answer.set_exception(error)
            if is_lost or not isinstance(error, Exception):
                raise
        return True
