"""The periods of a report, kept comparable when engines fail."""

from collections.abc import Iterator, Sequence

import numpy as np

from citeproof.gateway.v1.report_pb2 import TrendPoint
from citeproof_citation.parties import ME, Parties
from citeproof_citation.reports.counts import Column, Counts
from citeproof_citation.reports.slices import slice_of

# An engine that got less of its share through is missing from the period.
_ENOUGH = 0.5


def points_of(periods: Sequence[Counts], parties: Parties) -> Iterator[TrendPoint]:
    periods = [each.at([place for place, cell in enumerate(each.cells) if not cell.names_brand]) for each in periods]
    shares = list(map(_got_through, periods))
    working = {engine for each in shares for engine, share in each.items() if share >= _ENOUGH}
    for counts, share in zip(periods, shares, strict=True):
        point = TrendPoint(missing_engines=sorted(each for each in working if share.get(each, 1) < _ENOUGH))
        if not point.missing_engines:
            # The others are weighed down to the one that lost most.
            kept = np.array([max(share[cell.engine], _ENOUGH) for cell in counts.cells]).reshape(-1, 1, 1)
            point.slice.CopyFrom(
                slice_of("", Counts(counts.cells, counts.numbers * (kept.min(initial=1) / kept)), parties)
            )
        point.slice.answers = counts.total(Column.ANSWERS)
        yield point


def latest_of(periods: Sequence[Counts], parties: Parties) -> Counts:
    """Each cell as it was in the last period in which it had answers."""
    seen, parts = set[object](), []
    for counts in reversed(periods):
        answered = np.flatnonzero(counts.numbers[:, ME, Column.ANSWERS]).tolist()
        parts.append(counts.at([place for place in answered if counts.cells[place] not in seen]))
        seen.update(parts[-1].cells)
    return Counts.sum_of(parts, len(parties.all))


def _got_through(counts: Counts) -> dict[str, float]:
    sums: dict[str, list[int]] = {}
    columns = counts.numbers[:, ME, [Column.ANSWERS, Column.NOT_SHOWN, Column.FAILED]].tolist()
    for cell, (answers, not_shown, failed) in zip(counts.cells, columns, strict=True):
        total = sums.setdefault(cell.engine, [0, 0])
        total[0] += answers + not_shown
        total[1] += answers + not_shown + failed
    return {engine: through / asked for engine, (through, asked) in sums.items()}
