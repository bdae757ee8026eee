"""Statistics: monitors' reports from sums of answers, and a judge's accuracy.

`counting.py` adds answers up into a tally, which is stored: numbers (`counts.py`) and lists (`details.py`) for each
cell, that is, for each query, locale and engine. The lists that need a judge are kept apart, in `tables.py`.
`report.py` makes a report from tallies, and reads no answer.
`spans.py` and `weighting.py` keep missing answers from moving its figures. `tracing.py` leads from a figure back to
its answers.
"""

from citeproof_citation.reports.accuracy import score_verdicts
from citeproof_citation.reports.counting import add_up
from citeproof_citation.reports.report import make_report
from citeproof_citation.reports.tracing import explain_figure, find_cells, score_answers

__all__ = ["add_up", "explain_figure", "find_cells", "make_report", "score_answers", "score_verdicts"]
