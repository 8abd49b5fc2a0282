from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tresaudit.errors import TresauditError
from tresaudit.site.hostfile import parse_hostfile, read_hostfile
from tresaudit.site.node_filter import select_nodes

HOSTS = {"w0": 2, "w1": 2, "cpu": 0}


def test_hostfile(write):
    text = "\ufeff# GPUs\r\n\r\n  w0 slots=4\r\n10.0.0.1\tSLOTS=2 # spare\r\nfe80::1 slots=1 max_slots=2\r\n"
    assert read_hostfile(write("hosts", text)) == {"w0": 4, "10.0.0.1": 2, "fe80::1": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("w0 slots=2\nw0 slots=1\n", "line 2: w0 is listed twice"),
        ("\nthis is bad slots=1\n", "line 2"),
        ("missingslots\n", "line 1"),
        ("w0 slots=99999999\n", "at most"),
        ("w[1-999999999] slots=1\n", "more than"),
        ("# none\n", "no host"),
    ],
)
def test_bad_hostfiles(write, text, cause):
    with pytest.raises(TresauditError, match=cause):
        read_hostfile(write("hosts", text))


@pytest.mark.parametrize(
    ("include", "exclude", "remaining"),
    [
        (None, None, {"w0": (0, 1), "w1": (0, 1), "cpu": ()}),
        ("w1:0@w1:1@cpu", None, {"w1": (0, 1), "cpu": ()}),
        ("w0:1@w0", None, {"w0": (0, 1)}),
        ("w[0-1]:1", None, {"w0": (1,), "w1": (1,)}),
        (None, "w0:0,1@w1:0", {"w1": (1,), "cpu": ()}),
        (None, "w[0-1]@cpu", {}),
    ],
)
def test_what_remains(include, exclude, remaining):
    selection = select_nodes(HOSTS, include, exclude)
    assert selection.remaining == remaining
    assert [host for host in [*HOSTS, "other"] if selection.touches(host)] == list(remaining)


@pytest.mark.parametrize("hosts", [HOSTS, None])
def test_jobs_are_selected_by_gpu_index_where_it_is_known(hosts):
    cases = [("w0", [0]), ("w0", [1]), ("w0", [0, 1]), ("w0", None), ("w1", [0])]
    assert [select_nodes(hosts, "w0:0").touches(*case) for case in cases] == [True, False, True, True, False]
    assert [select_nodes(hosts, None, "w0:0").touches(*case) for case in cases] == [False, True, True, True, True]


@pytest.mark.parametrize(
    ("include", "exclude", "cause"),
    [
        ("w0", "w1", "together"),
        ("jeff", None, "jeff is not among"),
        (None, "w1:2", "--exclude: w1 has no slot 2"),
        ("w1@", None, "not a host list"),
        ("w1:0-999999999", None, "below"),
        ("a[1-900000]@b[1-900000]", None, "more than"),
    ],
)
def test_bad_filters(include, exclude, cause):
    with pytest.raises(TresauditError, match=cause):
        select_nodes(HOSTS, include, exclude)


@given(st.lists(st.sampled_from(["w0", "w1", "w[0-1]", "cpu", *"@:,-012[]² "]), min_size=1, max_size=8).map("".join))
def test_include_and_exclude_divide_the_slots_between_them(text):
    with suppress(TresauditError):
        kept, dropped = select_nodes(HOSTS, text).remaining, select_nodes(HOSTS, None, text).remaining
        for host, count in HOSTS.items():
            assert sorted(kept.get(host, ()) + dropped.get(host, ())) == list(range(count))


@given(st.lists(st.sampled_from(["w", " slots=1\n", " slots=", *"#\n12[]-:"]) | st.text(max_size=2), max_size=9))
def test_any_hostfile_is_read_or_refused(parts):
    with suppress(ValueError):
        assert min(parse_hostfile("".join(parts)).values()) >= 0


def test_a_comma_after_slots_does_not_lose_a_host():
    with pytest.raises(TresauditError, match="put @ between them"):
        select_nodes(None, "g1:0,g2:1")
    assert set(select_nodes(None, "g1,g2:0,1").named) == {"g1", "g2"}
