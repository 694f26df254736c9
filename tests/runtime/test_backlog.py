"""Two sessions that share a run's statements give the answers of one."""

import threading

import pytest

from vowlc.runtime.backlog import Backlog
from vowlc.runtime.connection import EngineError, Failure, Rows


class Session:
    """Answers a statement with its own name, or raises `failure`."""

    def __init__(self, name, failure=None):
        self.name, self.failure, self.closed = name, failure, threading.Event()

    def fetch(self, sql, limit):
        if self.failure:
            raise EngineError(f"{self.name} failed", self.failure)
        return Rows((), [(self.name, sql)])

    def __enter__(self):
        return self.fetch

    def __exit__(self, *_):
        self.closed.set()


def after_the_second(second):
    backlog = Backlog(["a", "b"], 2, lambda: second)
    assert second.closed.wait(60)
    return lambda sql: backlog.take(sql, 2, Session("first").fetch)


def test_the_second_sessions_answers_are_taken_once():
    take = after_the_second(Session("second"))
    assert [take("a").rows, take("b").rows, take("a"), take("c")] == [[("second", "a")], [("second", "b")], None, None]


def test_a_statements_error_is_its_answer():
    with pytest.raises(EngineError, match="second failed"):
        after_the_second(Session("second", Failure.TIMED_OUT))("a")


def test_a_lost_second_session_leaves_its_work_to_the_first():
    take = after_the_second(Session("second", Failure.LOST))
    assert [take("a"), take("b").rows] == [None, [("first", "b")]]


@pytest.mark.parametrize("error_class", [OverflowError, KeyboardInterrupt])
def test_exception_of_any_class_reaches_the_caller(error_class):
    def raise_error(sql, limit):
        raise error_class

    second = Session("second")
    second.fetch = raise_error
    with pytest.raises(error_class):
        after_the_second(second)("a")


def test_any_login_exception_leaves_the_work_to_the_first_session():
    backlog = Backlog(["a"], 2, lambda: 1 / 0)
    assert backlog.take("a", 2, Session("first").fetch).rows == [("first", "a")]


@pytest.mark.engines("postgres")
def test_a_user_who_may_have_one_session(engine, check):
    engine.load({"t": {"columns": {"n": "bigint"}, "rows": [[1], [1], [None]]}})
    engine.execute("CREATE USER single CONNECTION LIMIT 1 IN ROLE pg_read_all_data")
    body = "schema: [{name: t, properties: [{name: n, required: true, unique: true}]}]"
    outcome = check(body, data=("--connect", engine.url.replace("//postgres@", "//single@")))
    engine.execute("DROP USER single")
    assert outcome.faults == {"t.n.required": ("failed", 1), "t.n.unique": ("failed", 2)}
