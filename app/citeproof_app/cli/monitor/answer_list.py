"""The command that lists the answers behind a monitor's report, or behind one of its figures."""

from collections.abc import Iterable
from itertools import chain

from rich.table import Column, Table
from rich.text import Text

from citeproof import Monitor
from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof.gateway.v1 import report_pb2
from citeproof_app.cli import terminal
from citeproof_app.cli.connection import connect
from citeproof_app.cli.monitor.reports import Filters
from citeproof_app.cli.paging import first_items
from citeproof_app.cli.terminal import line
from citeproof_app.monitor_lookup import find_monitor
from citeproof_common.errors import invalid
from citeproof_common.messages import get_message, msg
from citeproof_views.formats import NO_VALUE
from citeproof_views.i18n import tr, tr_in_context, translate
from citeproof_views.monitors import answers as answer_texts
from citeproof_views.monitors import summary
from citeproof_views.monitors.labels import heading

_METRICS = {
    "citation-rate": report_pb2.METRIC_CITATION_RATE,
    "mention-rate": report_pb2.METRIC_BRAND_MENTION_RATE,
    "rank": report_pb2.METRIC_RANK,
    "share-of-voice": report_pb2.METRIC_SHARE_OF_VOICE,
    "overall-rank": report_pb2.METRIC_OVERALL_RANK,
    "overall-share-of-voice": report_pb2.METRIC_OVERALL_SHARE_OF_VOICE,
    "recommended-rate": report_pb2.METRIC_RECOMMENDED_RATE,
    "warned-rate": report_pb2.METRIC_WARNED_RATE,
}


def figure_of(metric: str | None, rival: str, also_named: str, wrong_fact: str) -> report_pb2.Figure | None:
    """Return the overall figure that the flags name, if they name one."""
    if len([flag for flag in (metric, also_named, wrong_fact) if flag]) > 1:
        raise invalid("--figure", msg("Give only one of --figure, --also-named and --wrong-fact."))
    if metric:
        return report_pb2.Figure(metric=_METRICS[metric], rival=rival)
    if rival:
        raise invalid("--rival", msg("Say which of the rival's figures to list, as in --figure citation-rate."))
    if also_named:
        return report_pb2.Figure(also_named=also_named)
    return report_pb2.Figure(wrong_fact=wrong_fact) if wrong_fact else None


def show(
    id_or_name: str, filters: Filters, figure: report_pb2.Figure | None, limit: int, server: str, as_json: bool
) -> None:
    """List the newest answers that fit the filters. With a figure, they are only those that it counts."""
    with connect(server) as client:
        monitor = find_monitor(client, id_or_name)
        request = pb.ListAnswersRequest(figure=figure)
        filters.apply_to(request, monitor)
        pages = client.list_answer_pages(request)
        first_page = next(pages)
        answers = first_items((answer for page in chain([first_page], pages) for answer in page.answers), limit)
    if as_json:
        terminal.print_json(pb.ListAnswersResponse(answers=answers, total=first_page.total if figure else None))
        return
    console = terminal.console()
    if figure:
        total = first_page.total
        console.print(line(answer_texts.title(figure, total, monitor.find_brands)), style="bold")
        for text in (answer_texts.total_sentence(figure, total), *answer_texts.notes(total)):
            console.print(line(text))
    party = first_page.total.party or tr("Your brand")
    console.print(_table_of(answers, monitor, party) if answers else tr("No answers were found."))


def _table_of(answers: Iterable[pb.MonitorAnswer], monitor: Monitor, party: str) -> Table:
    titles = [heading("query"), heading("engine"), party, heading("rivals")]
    table = terminal.table(
        Column(tr_in_context("answers", "Analysis"), no_wrap=True, min_width=24),
        tr("When"),
        *(Column(line(title), overflow="fold") for title in titles),
    )
    for answer in answers:
        table.add_row(
            answer.analysis_id,
            summary.local_time(answer.asked_at, monitor),
            line(answer.query),
            line(answer.engine),
            Text("\n").join(line(text) for text in (_result_of(answer), _stance_of(answer)) if text),
            line(", ".join(answer.rivals_cited)),
        )
    return table


def _stance_of(answer: pb.MonitorAnswer) -> str:
    """Return an answer's stance toward the brand with the words that show it, or "" if it takes none."""
    stance = answer_texts.stance_text(answer.standing)
    return f"{stance}: “{answer.standing.quote}”" if answer.standing.quote else stance


def _result_of(answer: pb.MonitorAnswer) -> str:
    """Say whether an answer cites the brand's site and names the brand, or why there is no answer."""
    if answer.error:
        return translate(get_message(answer, "error"))
    results = []
    if answer.standing.is_cited:
        results.append(tr_in_context("answers", "cited"))
    if answer.standing.mentions or answer.standing.overall_mentions:
        results.append(tr_in_context("answers", "named"))
    return ", ".join(results) or NO_VALUE
