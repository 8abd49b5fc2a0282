"""What several threads do with one database, or beside the main work."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from tresaudit.common.background import in_background, offer
from tresaudit.workspace import Database, Limits, Supply


def test_every_thread_sees_the_settings_and_the_shared_rows():
    both_there = threading.Barrier(2)

    def read(_):
        both_there.wait(60)
        return db.value("select getvariable('factor') * sum(n) from numbers")

    with Database(Limits(threads=2)) as db:
        db.expect_rows(2)
        db.set("set variable factor = 10")
        db.share("numbers", pa.table({"n": [1, 2]}))
        assert list(db.side_by_side(read, "ab")) == [30, 30]


def test_a_relation_that_two_threads_want_is_created_once():
    both_there, created = threading.Barrier(2), []

    def create():
        created.append(True)
        db.execute("create table wanted as from range(100000)")

    def read(_):
        both_there.wait(60)
        return db.value(db.build_for("select count(*) from wanted"))

    with Database(Limits(threads=2)) as db:
        db.expect_rows(2)
        db.models.register(Supply({"wanted": "A number."}), create)
        assert list(db.side_by_side(read, "ab")) == [100000, 100000]
    assert len(created) == 1


def test_many_rows_get_one_statement_at_a_time_on_all_threads():
    def work(_):
        return threading.current_thread(), db.value("select current_setting('threads')")

    with Database(Limits(threads=3)) as db:
        db.expect_rows(10)
        assert {threads for _, threads in db.side_by_side(work, "ab")} == {1}
        db.expect_rows(1_000_000)
        assert set(db.side_by_side(work, "ab")) == {(threading.current_thread(), 3)}


def test_lent_threads_are_left_alone_until_they_are_given_back():
    def threads():
        return db.value("select current_setting('threads')")

    with Database(Limits(threads=4)) as db:
        db.lend_threads(1)
        db.expect_rows(1_000_000)
        assert threads() == 3
        db.lend_threads(4)
        assert threads() == 1
        db.lend_threads(0)
        assert threads() == 4


def test_background_work_says_when_it_is_done_while_the_block_still_runs():
    done, is_idle = [], threading.Event()
    with in_background("Working", done.append, "ab", threads=1, when_idle=is_idle.set):
        assert is_idle.wait(60)
        assert done == ["a", "b"]


def test_tasks_together_run_at_once_on_many_rows_too():
    both_there = threading.Barrier(2)

    def read(number):
        both_there.wait(60)
        return db.value(f"select {number}")

    with Database(Limits(threads=2)) as db:
        db.expect_rows(1_000_000)
        assert db.together(lambda: read(1), lambda: read(2)) == [1, 2]


def test_the_caller_does_the_background_work_that_no_thread_has_begun():
    has_begun, last_is_done, done_by = threading.Event(), threading.Event(), {}

    def work(item):
        if item == "first":
            has_begun.set()
            last_is_done.wait(60)
        done_by[item] = threading.current_thread()
        last_is_done.set()

    with in_background("Working", work, ["first", "last"], threads=1):
        has_begun.wait(60)
    assert done_by["last"] is threading.current_thread()
    assert done_by["first"] is not threading.current_thread()


def test_offered_work_is_done_once_by_whoever_is_free():
    has_begun, may_end, done_by = threading.Event(), threading.Event(), []

    def work(name):
        done_by.append(threading.current_thread())
        has_begun.set()
        return name if name == "second" or may_end.wait(60) else None

    with ThreadPoolExecutor(1) as pool:
        first, second = offer(pool, work, "first"), offer(pool, work, "second")
        has_begun.wait(60)
        assert (second(), second()) == ("second", "second")
        may_end.set()
        assert first() == "first"
    assert [each is threading.current_thread() for each in done_by] == [False, True]


@pytest.mark.parametrize("items", [[0, 1, 2], [2, 1, 0]])
def test_a_failure_in_the_background_reaches_the_caller(items):
    with pytest.raises(ZeroDivisionError), in_background("Dividing", lambda item: 1 / item, items, threads=1):
        pass
