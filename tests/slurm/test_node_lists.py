"""SQL spells out a node list as `hostlist` does."""

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tresaudit.loading.distinct import NodeListNumbering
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
    with Database() as db:
        yield db


@settings(max_examples=settings().max_examples // 10)
@given(st.lists(HOST_LISTS, min_size=20, max_size=30, unique=True))
@example(["n1", "a-1,b[1-2]", "[8-11]", "r[1-2]n[01,03-04]-ib,old", "n[1][2-3]", "n[1-3,2],n2", "n[09-100]x,y[1]"])
def test_any_lists(db, lists):
    numbering = NodeListNumbering(db)
    for batch in lists[:16], lists:
        numbering.number(pa.chunked_array([batch]))
    db.models.built.clear()
    db.build("node_hosts")
    found = db.rows(
        """select hosts, first_node, count(*) as spelt, list(distinct node order by node) as nodes
        from node_sets join node_hosts using (node_set) group by node_set, hosts, first_node order by node_set"""
    )
    assert [tuple(row.values()) for row in found] == [
        (count_hosts(text), expand_hosts(text)[0], count_hosts(text), sorted(expand_hosts(text))) for text in lists
    ]


def test_a_list_keeps_its_number_from_batch_to_batch_however_long(db):
    wide = "n[" + ",".join(map(str, range(0, 600, 2)))
    first, second = f"{wide},601]", f"{wide},603]"
    numbering = NodeListNumbering(db)
    assert numbering.number(pa.chunked_array([[first, "n1", None, first]])).to_pylist() == [0, 1, None, 0]
    assert numbering.number(pa.chunked_array([["n1"], [second, first]])).to_pylist() == [1, 2, 0]
    assert numbering.number(pa.chunked_array([[None]], pa.string())).to_pylist() == [None]
    assert db.column("select text from node_lists order by node_set") == [first, "n1", second]
