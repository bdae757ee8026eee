"""A monitor's work list: what engines keep saying of the user's brand against its facts."""

from citeproof.gateway.v1 import wrong_fact_pb2 as pb
from citeproof.gateway.v1.judgment_pb2 import SpreadingPage
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.report_pb2 import Report, ReportScope
from citeproof_views.brands import origin_name
from citeproof_views.i18n import tr, tr_in_context, tr_plural
from citeproof_views.monitors.scope import day_of
from citeproof_views.monitors.summary import why_no_answers
from citeproof_views.positions import position_name

# The marks that a user can give, by the word that a command or a form has for each.
MARKS = {
    "fixed": pb.WRONG_FACT_STATUS_FIXED,
    "false-alarm": pb.WRONG_FACT_STATUS_FALSE_ALARM,
    "open": pb.WRONG_FACT_STATUS_OPEN,
}


def needs_work(fact: pb.WrongFact) -> bool:
    """Return whether a wrong fact is open, or back after it was marked as fixed."""
    return fact.status not in (pb.WRONG_FACT_STATUS_FIXED, pb.WRONG_FACT_STATUS_FALSE_ALARM)


def needing_work(report: Report) -> list[pb.WrongFact]:
    """Return the wrong facts that need work, the most frequent first."""
    return [fact for fact in report.wrong_facts if needs_work(fact)]


def closed(report: Report) -> list[pb.WrongFact]:
    """Return the wrong facts that are fixed or false alarms."""
    return [fact for fact in report.wrong_facts if not needs_work(fact)]


def going_round(report: Report) -> list[pb.WrongFact]:
    """Return the wrong facts that need work and that the latest answers still give."""
    return [fact for fact in needing_work(report) if fact.still_happens]


def status_name(fact: pb.WrongFact) -> str:
    """Return "open", "fixed", "back" or "false alarm"."""
    names = {
        pb.WRONG_FACT_STATUS_FIXED: tr_in_context("wrong fact", "fixed"),
        pb.WRONG_FACT_STATUS_BACK: tr_in_context("wrong fact", "back"),
        pb.WRONG_FACT_STATUS_FALSE_ALARM: tr_in_context("wrong fact", "false alarm"),
    }
    return names.get(fact.status) or tr_in_context("wrong fact", "open")


def mark_note(fact: pb.WrongFact, scope: ReportScope) -> str:
    """Say how and when the user marked a wrong fact. For an open one, return ""."""
    day = day_of(fact.marked_at, scope)
    notes = {
        pb.WRONG_FACT_STATUS_FIXED: tr("Marked as fixed on {day}.", day=day),
        pb.WRONG_FACT_STATUS_BACK: tr("Marked as fixed on {day}, and said again since.", day=day),
        pb.WRONG_FACT_STATUS_FALSE_ALARM: tr("Marked as a false alarm on {day}.", day=day),
    }
    return notes.get(fact.status, "")


def how_often(fact: pb.WrongFact) -> str:
    """Return how many answers give a wrong fact and whose they are, as in "14 answers from chatgpt, claude"."""
    engines = ", ".join(fact.engines)
    return tr_plural("{count} answer from {engines}", "{count} answers from {engines}", fact.count, engines=engines)


def history(fact: pb.WrongFact, scope: ReportScope) -> str:
    """Say since when engines have given a wrong fact, whether they still do, and how the user marked it."""
    first, last = day_of(fact.first_seen_at, scope), day_of(fact.last_seen_at, scope)
    if fact.still_happens:
        seen = tr("First seen on {first}, and still in the latest answers.", first=first)
    else:
        seen = tr(
            "First seen on {first}, and last on {last}. The latest answers do not say it.", first=first, last=last
        )
    return f"{seen} {mark_note(fact, scope)}".strip()


def right_fact(fact: pb.WrongFact) -> str:
    """Return the words of the right fact. A table's row has each cell after its title: "Plan: Solo; Price: $12"."""
    header, _, row = fact.quote.partition(" … ")
    titles, cells = ([cell.strip() for cell in line.split("|")] for line in (header, row))
    if len(titles) < 2 or len(titles) != len(cells):
        return fact.quote
    return "; ".join(f"{title}: {cell}" if title else cell for title, cell in zip(titles, cells, strict=True) if cell)


def right_fact_source(fact: pb.WrongFact) -> str:
    """Return where the right fact stands, such as "prices.pdf, p. 2"."""
    return ", ".join(part for part in (fact.document, position_name(fact.position)) if part)


def origins(fact: pb.WrongFact) -> list[str]:
    """Return each origin in plain words, with how many answers have it."""
    return [f"{origin_name(origin.origin)} ({_answers(origin.count)})" for origin in fact.origins]


def page_note(page: SpreadingPage) -> str:
    """Return whose a spreading page is, where it says the wrong fact, and how often engines cite it for that."""
    owner = tr_in_context("wrong fact", "your page") if page.is_own else ""
    cited = tr_plural("cited in {count} answer", "cited in {count} answers", page.count)
    return " · ".join(part for part in (owner, position_name(page.position), cited) if part)


def caution() -> str:
    """Say that a wrong fact is a model's finding."""
    return tr("A model found these by comparing the answers with your facts. It can be wrong, so check each one.")


def why_none(monitor: Monitor, report: Report) -> str:
    """Say why the work list is empty."""
    if not monitor.facts and not report.wrong_facts:
        return tr(
            "This monitor has no facts to check the answers against. Edit it to add a fact sheet or a price list."
        )
    if not report.answers:
        return why_no_answers(report)
    if report.runs_to_rescore:
        return tr("No wrong fact needs work in the answers that have been checked so far.")
    return tr("No wrong fact needs work.")


def _answers(count: int) -> str:
    return tr_plural("{count} answer", "{count} answers", count)
