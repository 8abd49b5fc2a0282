"""A site spells its TRES and weights as it likes, and sacct prints the names in lower case."""

from tests.support import CAMPUS, answer, audited, described, run

CAPTURE = CAMPUS[-1]
WITHOUT_LICENCE = "JobID|ReqTRES|AllocTRES\n1|cpu=1,license/solver=1|cpu=1\n"


def test_capitals_and_units_in_the_weights_price_a_job(write):
    jobs = """JobID|Partition|NodeList|AllocTRES
1|gpu|h1|billing=1,cpu=8,gres/gpu:h200=2,gres/gpu=2,license/solver=1,mem=8G,node=1
2|cpu|c01|billing=1,cpu=2,mem=40G,node=1
"""
    findings = audited(write("jobs", jobs), scontrol=described(CAPTURE)[1::2])["findings"]
    assert {(f["check_id"], f["job_id"], f["expected"]) for f in findings if f["job_id"]} == {
        ("billing-differs-from-weights", "1", "65"),
        ("billing-differs-from-weights", "2", "10"),
    }


def test_explain_knows_that_the_type_is_tracked():
    line = "sbatch -p gpu --gres=gpu:H200:2 -L Solver --wrap true"
    got = answer("explain", *described(CAPTURE), "--", *line.split())
    assert got["valid"]
    assert got["expected"]["job"]["gres/gpu:h200"] == 2
    assert not [note for note in got["notes"] if "track" in note.lower()]


def test_init_names_only_what_is_not_tracked():
    text = run("init", "-", *described(CAPTURE)).stdout
    assert "in no record: gres/shard:l4\n" in text


def test_a_waiver_matches_a_tres_in_any_case(write):
    waiver = '[[waiver]]\ncheck = "gres-*"\ntres = "License/Sol*"\nreason = "Known"\nexpires = 2999-01-01'
    findings = audited(write("jobs", WITHOUT_LICENCE), config=write("config", waiver))["findings"]
    assert [(f["tres"], f["status"]) for f in findings] == [("license/solver", "waived")]


def test_show_has_one_row_for_a_type_however_it_is_spelt(write):
    jobs = "JobID|AllocTRES|SubmitLine\n1|cpu=1,gres/gpu:H200=2,gres/gpu=2,node=1|sbatch --gres=gpu:H200:2 a\n"
    (shown,) = answer("show", "1", "--from", write("jobs", jobs))
    typed = [(cell["tres"], cell["count"], cell["expected"]) for cell in shown["cells"] if ":" in cell["tres"]]
    assert typed == [("gres/gpu:h200", 2, 2)]
