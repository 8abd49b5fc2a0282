import re
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from ClusterShell.NodeSet import NodeSet
from hypothesis import given
from hypothesis import strategies as st

from tresaudit.slurm.hostlist import count_hosts, expand_hosts, fold_hosts
from tresaudit.slurm.job_id import JOB, parse_selected_job
from tresaudit.slurm.times import parse_listed_time, parse_moment
from tresaudit.slurm.tres import MAX_COUNT, parse_tres

OSLO, NOW = ZoneInfo("Europe/Oslo"), datetime(2025, 3, 31, 12, 30, tzinfo=UTC)


def texts(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=10).map("".join)


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("", {}),
        ("cpu=2,mem=4000M,node=1", {"cpu": 2, "mem": 4000, "node": 1}),
        ("mem=10.50G,bb/lua=2T,gres/gpumem=1P", {"mem": 10752, "bb/lua": 2**21, "gres/gpumem": 2**30}),
        ("mem=0,gres/tmp=21474836480,gres/nvme=20G", {"mem": 0, "gres/tmp": 20 * 2**30, "gres/nvme": 20 * 2**30}),
        ("gres/gpu:1g.10gb=2,license/Abc@db=1", {"gres/gpu:1g.10gb": 2, "license/Abc@db": 1}),
        ("CPU=1,GRES/GPU:A100=1", {"cpu": 1, "gres/gpu:A100": 1}),
        ("cpu=1,energy=18446744073709551614,billing=NONE", {"cpu": 1}),
    ],
)
def test_tres_counts_are_exact(text, counts):
    assert parse_tres(text) == counts


@pytest.mark.parametrize(
    "text", ["cpu", "cpu=", "=1", "cpu=two", "cpu=-1", "cpu=1.5", "cpu=1+", "mem=9999999999P", "1=8"]
)
def test_what_is_no_count_is_refused(text):
    with pytest.raises(ValueError, match=r"NAME=COUNT|count"):
        parse_tres(text)


@given(texts("cpu", "mem", "gres/gpu", ":a", "=", ",", "1", "9" * 19, ".5", "G", "K", "NONE"))
def test_any_tres_text_gives_counts_that_read_back(text):
    with suppress(ValueError):
        counts = parse_tres(text)
        assert all(0 <= count <= MAX_COUNT for count in counts.values())
        assert parse_tres(",".join(f"{name}={count}" for name, count in counts.items())) == counts


@given(texts("12", "0", "_", "+", ".", "batch", "[", "]"))
def test_any_selected_job_is_an_id_as_sacct_prints_it(text):
    with suppress(ValueError):
        assert re.fullmatch(JOB, parse_selected_job(text))


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2025-03-01", "2025-02-28T23:00"),
        ("2025-07", "2025-06-30T22:00"),
        ("2025-03-01T08:15", "2025-03-01T07:15"),
        ("2025-03-01T08:15:00Z", "2025-03-01T08:15"),
        ("now-7days", "2025-03-24T12:30"),
        ("NOW+90", "2025-03-31T12:31:30"),
        ("now-2h", "2025-03-31T10:30"),
        ("yesterday", "2025-03-29T23:00"),
        ("midnight", "2025-03-30T22:00"),
        ("last-month", "2025-01-31T23:00"),
        ("this-month", "2025-02-28T23:00"),
        ("1:15 PM", "2025-03-31T11:15"),
        ("0302", "2025-03-01T23:00"),
        ("03/31-20:00", "2025-03-31T18:00"),
        ("04/01", "2024-03-31T22:00"),
        ("12.01-08:00", "2024-12-01T07:00"),
        ("03/02/24-08:00", "2024-03-02T07:00"),
        ("030224", "2024-03-01T23:00"),
        ("uts1740816000", "2025-03-01T08:00"),
    ],
)
def test_times_are_spelt_as_for_sacct(text, utc):
    assert parse_moment(text, OSLO, NOW) == datetime.fromisoformat(utc + "Z")


@given(texts("now", "-", "+", "9" * 12, "2025", "-03", "-01", "T", "08", ":", "00", "days", "uts", "/", " ", "Z"))
def test_any_time_is_read_or_refused(text):
    with suppress(ValueError):
        assert parse_moment(text, OSLO, NOW).tzinfo is UTC
    with suppress(ValueError):
        assert (parse_listed_time(text, None) or NOW).year >= 1969


@given(
    st.sets(
        st.builds(
            "{}{:03}{}".format, st.sampled_from(["n", "r1n", "r2n"]), st.integers(0, 30), st.sampled_from(["", "-ib"])
        ),
        min_size=1,
    )
)
def test_host_lists_expand_as_clustershell_folds_them(hosts):
    folded = fold_hosts(sorted(hosts))
    assert set(expand_hosts(folded)) == set(NodeSet(folded)) == hosts
    assert count_hosts(folded) == len(hosts)


@pytest.mark.parametrize(
    "text", ["n[1-999999999]", "a[1-999]b[1-999]", "n[2-1]", "n[1", "a b", "@group", "n" + "[1]" * 5000]
)
def test_absurd_host_lists_are_refused_unexpanded(text):
    with pytest.raises(ValueError, match=r"host|ranges"):
        expand_hosts(text)
