"""The report's intervals and tests, against published values and simulated truth."""

from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof import Run
from citeproof.gateway.v1 import report_pb2 as pb
from citeproof_citation.reports import intervals
from citeproof_citation.reports.significance import compare_rates
from citeproof_citation.reports.site_kinds import kind_of
from citeproof_citation.reports.slices import BRAND_METRICS
from citeproof_gateway.monitors.reports.block_sums import blocks_of
from citeproof_gateway.monitors.runs.budget import max_under_way
from tests.support.simulation import MISHAPS, Shape, alerts, changes, coverage, few_failures, shifts


def arrays(*lists):
    return map(np.array, lists)


def test_one_query_has_wilsons_interval_and_alike_samples_widen_it():
    one = intervals.rate(*arrays([81], [263]))  # Newcombe (1998), table I
    assert (one.low, one.high) == pytest.approx((25.53, 36.62), abs=0.01)
    even, lumpy = (intervals.rate(*arrays(hits, [10] * 20)) for hits in ([5] * 20, [0, 10] * 10))
    assert lumpy.high - lumpy.low > 2.5 * (even.high - even.low)


def test_one_cell_has_fishers_test_and_single_samples_mcnemars():
    assert compare_rates(*arrays([0], [4], [4], [4])).p_value == pytest.approx(2 / 70)
    assert compare_rates(*arrays([0] * 6 + [1] * 9, [1] * 15, [1] * 15, [1] * 15)).p_value == pytest.approx(2 / 64)


def test_losing_the_answers_of_a_good_query_is_no_drop():
    assert compare_rates(*arrays([100, 0], [100, 100], [2, 0], [2, 100])).p_value == 1


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("shape", [Shape(14, 2, 1), Shape(20, 4, 3)], ids=str)
def test_while_the_answers_stay_the_same_no_mishap_moves_a_point(shape, mishap):
    found = shifts(shape, 150, mishap, are_answers_fixed=True)
    assert 20 < len(found) < 150  # some periods keep their point, and some have too little
    assert np.abs(found).max() < 1e-9


@pytest.mark.parametrize("mishap", MISHAPS)
def test_when_the_answers_vary_no_mishap_biases_a_point(mishap):
    assert abs(shifts(Shape(20, 2, 3), 400, mishap, are_answers_fixed=False).mean()) < 0.7


def test_a_weighted_figure_that_ends_in_a_half_stays_exact():
    weights = np.linspace(0.1, 0.9, 50)
    assert {intervals.rate(*arrays([5 * weight], [8 * weight])).value for weight in weights} == {62.5}


def test_mishaps_raise_no_more_false_alerts():
    assert alerts(Shape(20, 4, 5), 300, mishaps=MISHAPS) <= 0.05


@pytest.mark.parametrize("shape", [Shape(1, 1, 30), Shape(20, 4, 5), Shape(100, 2, 1)], ids=str)
def test_intervals_hold_the_truth_about_95_times_in_100(shape):
    held = coverage(shape, 600)
    assert all(0.925 <= share <= 0.985 for share in held.values()), held


@pytest.mark.parametrize("shape", [Shape(20, 4, 5), Shape(100, 2, 1)], ids=str)
def test_false_alerts_over_a_whole_report_stay_under_5_in_100(shape):
    assert alerts(shape, 300) <= 0.05


@pytest.mark.parametrize(
    ("read_shares", "mishaps"),
    [
        pytest.param((1, 1), (few_failures,), id="all read"),
        pytest.param((0.3, 1), MISHAPS, id="half rescored, with mishaps"),
    ],
)
def test_the_figures_among_all_brands_add_no_false_alerts(read_shares, mishaps):
    assert alerts(Shape(20, 4, 5), 200, mishaps=mishaps, read_shares=read_shares) <= 0.05


def test_the_intervals_among_all_brands_hold_the_truth_too():
    held = coverage(Shape(20, 4, 5), 500, read_share=0.9)
    assert len(held) == 8
    assert all(0.925 <= share <= 0.985 for share in held.values()), held


@pytest.mark.parametrize("read_shares", [(0, 1), (1, 0)], ids=["switched on", "judgment down"])
def test_a_period_without_brands_is_compared_with_nothing(read_shares):
    found = changes(np.random.default_rng(1), Shape(20, 2, 3), read_shares=read_shares)
    assert found
    assert not {change.metric for change in found} & set(BRAND_METRICS)


def test_a_real_change_among_all_brands_is_found():
    found = changes(np.random.default_rng(1), Shape(40, 4, 5), gain=0.3, read_shares=(1, 1))
    assert {change.metric for change in found if change.is_real} >= set(BRAND_METRICS) - {pb.METRIC_WARNED_RATE}


def test_a_real_change_is_found():
    assert alerts(Shape(20, 4, 5), 50, gain=0.15) >= 0.9


def test_the_samples_said_to_settle_a_change_do():
    def overall(random, samples):
        found = changes(random, Shape(20, 2, samples), gain=0.08)
        return next(
            change
            for change in found
            if (change.dimension, change.metric) == (pb.DIMENSION_OVERALL, pb.METRIC_CITATION_RATE)
        )

    random = np.random.default_rng(1)
    needed = int(np.median([overall(random, 4).samples_needed or 4 for _ in range(60)]))
    assert 0.6 <= np.mean([overall(random, needed).is_real for _ in range(60)]) <= 0.95


@given(st.floats(0.2, 5), st.integers().map(Random))
def test_a_budget_is_nearly_used_and_overshot_by_a_tenth_at_most(budget, random):
    spent, dearest, finished, under_way = 0, 0.01, 0, []
    while under_way := under_way + [
        random.uniform(0.01, 0.02)
        for _ in range(min(max_under_way(budget, spent, dearest, finished), 60) - len(under_way))
    ]:
        cost = under_way.pop(random.randrange(len(under_way)))
        spent, dearest, finished = spent + cost, max(dearest, cost), finished + 1
    assert budget - 0.02 <= spent <= 1.1 * budget


@given(st.integers(1, 600), st.integers(0, 600))
def test_any_stretch_of_runs_is_a_few_aligned_blocks(first, count):
    runs = [Run(number=number) for number in range(first, first + count)]
    blocks = blocks_of(runs)
    assert [run for block in blocks for run in block] == runs
    assert len(blocks) <= 2 * count.bit_length()
    assert [len(block) for block in blocks_of([Run(number=number) for number in (1, 9, 10, 11)])] == [1, 2, 1]
    assert all((block[0].number - 1) % len(block) == 0 for block in blocks)


@pytest.mark.parametrize(
    ("host", "kind"),
    {
        "ko.wikipedia.org": "WIKI",
        "namu.wiki": "WIKI",
        "n.news.naver.com": "NEWS",
        "cafe.naver.com": "COMMUNITY",
        "blog.naver.com": "BLOG",
        "m.youtube.com": "VIDEO",
        "law.go.kr": "GOVERNMENT",
        "gov.uk": "GOVERNMENT",
        "snu.ac.kr": "ACADEMIC",
        "go.com": "OTHER",
        "notreddit.com": "OTHER",
    }.items(),
)
def test_kinds_of_site(host, kind):
    assert pb.SiteKind.Name(kind_of(host)) == f"SITE_KIND_{kind}"
