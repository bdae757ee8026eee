"""Monitors' reports: sums of answers, and the statistics that are drawn from them."""

from citeproof_citation.reports.counting import add_up, score_answers
from citeproof_citation.reports.report import make_report

__all__ = ["add_up", "make_report", "score_answers"]
