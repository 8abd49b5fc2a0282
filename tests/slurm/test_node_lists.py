"""SQL spells out a node list as `hostlist` does."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tresaudit.loading import distinct
from tresaudit.slurm.hostlist import count_hosts, expand_hosts
from tresaudit.workspace import Database

RANGES = st.builds(
    lambda low, digits, more, high_digits: (
        f"{low:0{digits}}" + ("" if more is None else f"-{low + more:0{high_digits}}")
    ),
    st.sampled_from([0, 1, 8, 9, 98, 999, 2**31, 10**18 - 4]),
    st.integers(1, 5),
    st.none() | st.integers(0, 3),
    st.integers(1, 5),
)
BRACKETS = st.lists(RANGES, min_size=1, max_size=3).map(lambda ranges: f"[{','.join(ranges)}]")
NAMES = st.lists(st.text("nA01_.:-", min_size=1, max_size=3) | BRACKETS, min_size=1, max_size=3).map("".join)
HOST_LISTS = st.lists(NAMES, min_size=1, max_size=4).map(",".join)


@pytest.fixture(scope="module")
def db():
    with Database() as db, pytest.MonkeyPatch.context() as patch:
        patch.setattr(distinct, "_LISTS_INSERTED_AT_ONCE", 16)
        yield db


@settings(max_examples=settings().max_examples // 10)
@given(st.lists(HOST_LISTS, min_size=20, max_size=30))
@example(["n1", "a-1,b[1-2]", "[8-11]", "r[1-2]n[01,03-04]-ib,old", "n[1][2-3]", "n[1-3,2],n2", "n[09-100]x,y[1]"])
def test_any_lists(db, lists):
    distinct.create_node_lists(db, lists)
    db.models.built.clear()
    db.build("node_hosts")
    found = db.rows(
        """select hosts, first_node, count(*) as spelt, list(distinct node order by node) as nodes
        from node_sets join node_hosts using (node_set) group by node_set, hosts, first_node order by node_set"""
    )
    assert [tuple(row.values()) for row in found] == [
        (count_hosts(text), expand_hosts(text)[0], count_hosts(text), sorted(expand_hosts(text))) for text in lists
    ]
