"""Simulated monitors whose truth is known. Queries differ widely in their rates, and engines somewhat."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from citeproof.citation.v1.citation_pb2 import Targets
from citeproof.gateway.v1.analysis_pb2 import Competitor
from citeproof_citation.parties import parties_of
from citeproof_citation.reports.changes import changes_in
from citeproof_citation.reports.counts import Cell, Column, Counts
from citeproof_citation.reports.report import trend_point
from citeproof_citation.reports.slices import METRIC_FIELDS, slice_of
from citeproof_citation.reports.spans import History, Span

PARTIES = parties_of(
    Targets(my_domain="a.example", my_brand="A", competitors=[Competitor(name="B", domain="b.example")])
)


class Shape(NamedTuple):
    queries: int
    engines: int
    samples: int


def chances(random, shape):
    """Draw the true chances of being cited, by query, engine and party."""
    return random.beta(0.8, 1.6, (shape.queries, 1, 2)) ** np.linspace(0.8, 1.3, shape.engines)[:, None]


def few_failures(random, shape):
    """Return which answers arrive, by query, engine and sample. One in twenty is missing."""
    return random.random(shape) > 0.05


def credit_runs_out(random, shape):
    """The engine that cites most often answers only up to a random point of the run."""
    arrives = few_failures(random, shape)
    arrives[:, 0] &= cut_short(random, shape)[:, 0]
    return arrives


def cut_short(random, shape):
    """A budget or a cancellation stops the run at a random point. A run asks every query once before any again."""
    order = random.permutation(shape.queries)[:, None, None] + shape.queries * np.arange(shape.samples)
    return np.broadcast_to(order < random.integers(shape.queries * shape.samples + 1), shape).copy()


def outage(random, shape):
    """One engine loses up to all of its answers, at random."""
    arrives = few_failures(random, shape)
    arrives[:, random.integers(shape.engines)] &= random.random((shape.queries, shape.samples)) > random.random()
    return arrives


MISHAPS = (credit_runs_out, cut_short, outage)


def period(random, chance, samples, mishap=few_failures, read_share=0.0):
    """Simulate one period's answers, and return their counts. About `read_share` of them are read for brands."""
    # The arrays are indexed by cell (a query and an engine), sample and party.
    size = (chance.shape[0] * chance.shape[1], samples, 2)
    rate = chance.reshape(-1, 1, 2)
    answered = mishap(random, Shape(*chance.shape[:2], samples)).reshape(*size[:2], 1)
    cited = (random.random(size) < rate) & answered
    named = (cited | (random.random(size) < rate / 3)) & answered
    mentions = np.where(named, 1 + random.poisson(0.7, size), 0)
    # The party with the higher prominence is ranked first. One that is not named has no rank.
    prominence = np.where(named, random.random(size) + rate, -1)
    is_second = prominence < prominence[..., ::-1]
    ranks = np.where(named, np.where(is_second, 2, 1), 0)
    everyone = mentions.sum(axis=2, keepdims=True)
    columns = {
        Column.ANSWERS: answered,
        Column.CITATION_KNOWN: answered,
        Column.CITED: cited,
        Column.NAMED: named,
        Column.ALL_MENTIONS: everyone,
        Column.ALL_MENTIONS_SQUARED: everyone**2,
        Column.MENTIONS: mentions,
        Column.MENTIONS_SQUARED: mentions**2,
        Column.MENTIONS_TIMES_ALL: mentions * everyone,
        Column.RANKS: ranks,
        Column.RANKS_SQUARED: ranks**2,
    }
    if read_share:
        is_read = answered & (random.random(answered.shape) < read_share)
        columns |= brand_columns(random, rate, is_read, mentions * is_read, ranks * is_read)
    numbers = np.zeros((size[0], 2, len(Column)), dtype=np.int64)
    for column, values in columns.items():
        numbers[..., column] = values.sum(axis=1)
    numbers[..., Column.RUNS] = 1
    cells = [Cell(str(query), "", str(engine), False) for query, engine in np.ndindex(chance.shape[:2])]
    return Counts(cells, numbers)


def brand_columns(random, rate, is_read, mentions, ranks):
    """Add up to six unlisted brands, each named once, to the answers that are read. Weak parties come after more."""
    named = mentions > 0
    unlisted = random.binomial(6, 1 - rate.mean(axis=2, keepdims=True), is_read.shape) * is_read
    ranks = (ranks + random.binomial(unlisted, 1 - rate, ranks.shape)) * named
    everyone = mentions.sum(axis=2, keepdims=True) + unlisted
    tone = random.random(named.shape)
    return {
        Column.READ_FOR_BRANDS: is_read,
        Column.ALL_BRANDS_MENTIONS: everyone,
        Column.ALL_BRANDS_MENTIONS_SQUARED: everyone**2,
        Column.OVERALL_NAMED: named,
        Column.OVERALL_MENTIONS: mentions,
        Column.OVERALL_MENTIONS_SQUARED: mentions**2,
        Column.OVERALL_MENTIONS_TIMES_ALL: mentions * everyone,
        Column.OVERALL_RANKS: ranks,
        Column.OVERALL_RANKS_SQUARED: ranks**2,
        Column.LAST_RANKS: (named.sum(axis=2, keepdims=True) + unlisted) * named,
        Column.STANCE_KNOWN: is_read,
        Column.RECOMMENDED: named & (tone < 0.3 + rate / 2),
        Column.WARNED: named & (tone > 0.8),
    }


def own_figures(counts):
    own = slice_of("", Span.alone(counts), PARTIES).standings[0]
    return {metric: getattr(own, metric) for metric in METRIC_FIELDS.values() if own.HasField(metric)}


def coverage(shape, rounds, seed=1, read_share=0.0):
    """Return, by metric, the share of intervals that contain the true value.

    With one query, the true value is that query's own. With more, it is that of all queries of their kind.
    """
    random = np.random.default_rng(seed)
    held = defaultdict(list)
    truth = own_figures(period(random, chances(random, shape._replace(queries=30_000)), 8, read_share=read_share))
    for _ in range(rounds):
        chance = chances(random, shape)
        if shape.queries == 1:
            truth = own_figures(period(random, chance, 5000, read_share=read_share))
        for metric, interval in own_figures(period(random, chance, shape.samples, read_share=read_share)).items():
            held[metric].append(interval.low <= truth[metric].value <= interval.high)
    return {metric: float(np.mean(hits)) for metric, hits in held.items()}


def changes(random, shape, gain=0.0, mishap=few_failures, read_shares=(0.0, 0.0)):
    """Return the changes between two periods, when the own site's chance of being cited rises by `gain`."""
    chance = chances(random, shape)
    before = period(random, chance, shape.samples, read_share=read_shares[0])
    after = period(random, (chance + np.array([gain, 0])).clip(0, 1), shape.samples, mishap, read_shares[1])
    tags = {str(query): [f"t{query % 5}"] for query in range(shape.queries)}
    return changes_in(History([before, after]), 1, PARTIES, tags)


def alerts(shape, rounds, gain=0.0, mishaps=(few_failures,), seed=1, read_shares=(0.0, 0.0)):
    """Return the share of reports that call at least one change real. The second periods take the mishaps in turn."""
    random = np.random.default_rng(seed)
    reports = (changes(random, shape, gain, mishaps[number % len(mishaps)], read_shares) for number in range(rounds))
    return float(np.mean([any(change.is_real for change in report) for report in reports]))


def shifts(shape, rounds, mishap, *, are_answers_fixed, seed=1):
    """Return how far the citation rate of a period with a mishap lies from the true one, in points, for each round.

    The first engine cites far more often than the others. A round whose period has no figures is left out.
    """
    random = np.random.default_rng(seed)
    found = []
    for _ in range(rounds):
        chance = chances(random, shape)
        chance[:, 0] **= 0.1
        if are_answers_fixed:
            chance = (random.random(chance.shape) < chance).astype(float)
        whole = period(random, chance, shape.samples, lambda random, shape: np.ones(shape, dtype=bool))
        history = History([whole, period(random, chance, shape.samples, mishap)])
        point = trend_point(history.span_of(1), PARTIES)
        if point.slice.standings:
            found.append(point.slice.standings[0].citation_rate.value - 100 * chance[..., 0].mean())
    return np.array(found)
