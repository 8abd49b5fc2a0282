from tests.support import audited


def test_a_record_from_the_future_does_not_stretch_the_period(write):
    jobs = """JobID|State|Submit|Start|End
1|COMPLETED|2025-01-01T10:00:00|2025-01-01T10:00:00|2025-01-01T11:00:00
2|COMPLETED|2099-01-01T10:00:00|2099-01-01T10:00:00|2099-01-01T10:01:00
"""
    summary = audited(write("jobs", jobs), only="impossible-times")["summary"]
    assert (summary["jobs"], summary["errors"], summary["period_end"]) == (2, 1, "2025-01-01T11:00:01Z")
