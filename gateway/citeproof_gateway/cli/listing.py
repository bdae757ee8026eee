"""Stored analyses, one to a line."""

from collections.abc import Iterable

from rich.table import Column, Table

from citeproof import Analysis
from citeproof.gateway.v1.analysis_pb2 import ANALYSIS_STATUS_COMPLETED, AnalysisStatus
from citeproof_gateway.cli import terminal
from citeproof_gateway.cli.report import local_time, percent
from citeproof_gateway.cli.terminal import line, number_column

_QUERY_CELLS = 60


def listing(analyses: Iterable[Analysis]) -> Table:
    table = terminal.table(
        Column("Id", no_wrap=True),
        Column("When", no_wrap=True),
        Column("Query", overflow="fold"),
        Column("For", overflow="fold"),
        *map(number_column, ("Engines", "Cited", "Named")),
    )
    for analysis in analyses:
        summary, query = analysis.summary, line(analysis.query)
        query.truncate(_QUERY_CELLS, overflow="ellipsis")
        status = terminal.word(AnalysisStatus.Name(analysis.status), "ANALYSIS_STATUS_")
        table.add_row(
            analysis.id,
            local_time(analysis),
            query,
            line(analysis.my_brand or analysis.my_domain),
            f"{summary.successful_llms}/{summary.total_llms}"
            if analysis.status == ANALYSIS_STATUS_COMPLETED
            else status,
            percent(summary, "citation_rate"),
            percent(summary, "brand_mention_rate"),
        )
    return table
