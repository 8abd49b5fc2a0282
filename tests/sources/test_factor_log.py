"""The entries are spelt as Slurm 22.05 and 26.05 log them."""

import pytest

from tresaudit.sources.sacctmgr.factor_log import Entry, factors_of

DOUBLED = Entry(50, False, "(name='normal')", "priority=3, usage_factor=2.000000")


def history(*entries, began_at=None):
    return [(qos, factor, since.timestamp()) for qos, factor, since in factors_of(entries, began_at)]


@pytest.mark.parametrize(("began_at", "before"), [(10, [("normal", 1, 10)]), (None, [])])
def test_only_a_whole_log_shows_that_a_factor_began_as_1(began_at, before):
    assert history(DOUBLED, began_at=began_at) == [*before, ("normal", 2, 50)]


def test_a_qos_whose_adding_is_not_logged_has_no_known_first_factor():
    assert history(DOUBLED._replace(names="(name='high')"), began_at=10) == [("high", 2, 50)]


def test_the_last_change_of_a_second_holds():
    assert history(DOUBLED, DOUBLED._replace(settings="usage_factor=1")) == [("normal", 1, 50)]


def test_another_setting_is_no_change():
    assert history(DOUBLED._replace(settings="limit_factor=2.000000"), began_at=10) == []
