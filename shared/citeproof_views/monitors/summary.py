"""What is said about a monitor and its report as a whole."""

import re
from zoneinfo import ZoneInfo

from google.protobuf.timestamp_pb2 import Timestamp

from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.report_pb2 import Report, TrendPoint
from citeproof_common.messages import get_message, get_messages
from citeproof_views.formats import date_and_time
from citeproof_views.i18n import tr, tr_plural, translate
from citeproof_views.monitors.scope import filters_of

_HANGUL = re.compile("[가-힣]")


def language_of(monitor: Monitor) -> str:
    """Return "ko" if most of a monitor's queries are in Korean, and otherwise "en"."""
    korean_queries = [query for query in monitor.queries if _HANGUL.search(query.text)]
    return "ko" if len(korean_queries) > len(monitor.queries) / 2 else "en"


def local_time(moment: Timestamp, monitor: Monitor) -> str:
    """Return a time in the monitor's time zone, such as "2031-03-14 09:00 KST"."""
    return date_and_time(moment, ZoneInfo(monitor.time_zone))


def next_run(monitor: Monitor) -> str:
    """Return when a monitor runs next, or that it runs only on request."""
    return local_time(monitor.next_run_at, monitor) if monitor.cron else tr("on request")


def totals(report: Report) -> str:
    """Say how many answers a report rests on, and what its figures leave out."""
    return tr(
        "{answers} in {runs}. The figures leave out {failures} and {searches} with no AI answer.",
        answers=tr_plural("{count} answer", "{count} answers", report.answers),
        runs=tr_plural("{count} run", "{count} runs", report.runs),
        failures=tr_plural("{count} failure", "{count} failures", report.failed),
        searches=tr_plural("{count} search", "{count} searches", report.not_shown),
    )


def method_note() -> str:
    """Say how to read a report's figures."""
    return tr("Rates are in percent, with 95% intervals. Queries that name the brand are shown separately.")


def example_notice() -> str:
    """Say that the example monitor's history is made up."""
    return tr("Made-up example: no engine gave these answers, and these brands and sites do not exist.")


def report_warnings(report: Report) -> list[str]:
    """Return a report's warnings in the current language."""
    return [translate(warning) for warning in get_messages(report, "warnings")]


def why_no_figures(period: TrendPoint) -> str:
    """Say why a period has no figures. For one that has them, return ""."""
    return translate(get_message(period, "reason"))


def other_warnings(report: Report) -> list[str]:
    """Return a report's warnings, without those that repeat why a period has no figures."""
    reasons = [why_no_figures(period) for period in report.by_period if period.reason]
    return [warning for warning in report_warnings(report) if not any(reason in warning for reason in reasons)]


def why_no_answers(report: Report) -> str:
    """Say why a report has no answers. For one that has some, return ""."""
    if report.answers:
        return ""
    if not report.runs:
        has_dates = report.scope.HasField("start") or report.scope.HasField("end")
        return tr("No run falls within these dates. Choose other dates.") if has_dates else tr("No answers yet.")
    if filters_of(report.scope) and not (report.failed or report.not_shown):
        return tr("No answer fits this filter. Choose another value.")
    return tr("Every answer failed or was missing, so there are no figures.")
