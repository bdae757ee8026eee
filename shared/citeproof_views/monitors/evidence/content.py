"""What an evidence file says: each wrong fact, what to change on the user's pages, and whom to write to."""

from collections.abc import Iterable, Iterator, Sequence

from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.report_pb2 import Report
from citeproof.gateway.v1.wrong_fact_pb2 import WrongFact
from citeproof_views.i18n import tr
from citeproof_views.monitors import rescoring, scope, summary, wrong_facts
from citeproof_views.monitors.evidence.blocks import Block, Details, Heading, Link, Paragraph
from citeproof_views.monitors.evidence.letters import Correction, correction_request
from citeproof_views.monitors.labels import heading
from citeproof_views.positions import position_name


def blocks_of(monitor: Monitor, report: Report) -> list[Block]:
    """Return the whole file. Its first block is its title."""
    facts = wrong_facts.needing_work(report)
    blocks = list(_opening(monitor, report))
    if not facts:
        return [*blocks, Paragraph(wrong_facts.why_none(monitor, report))]
    blocks.append(Heading(2, tr("The evidence")))
    for number, fact in enumerate(facts, 1):
        blocks += [Heading(3, f"{number}. “{fact.text}”"), _evidence(fact, report)]
    corrections = [Correction(page, fact) for fact in facts for page in fact.pages]
    blocks += _own_pages([correction for correction in corrections if correction.page.is_own])
    blocks += _requests(monitor, [correction for correction in corrections if not correction.page.is_own])
    return blocks


def _opening(monitor: Monitor, report: Report) -> Iterator[Block]:
    yield Heading(1, tr("Wrong facts about {brand}", brand=monitor.my_brand or monitor.name))
    yield Paragraph(f"{monitor.name} · {scope.describe(report.scope)}")
    caution = tr(
        "These findings are a model's, and may be wrong. "
        "Check each one against the page and your facts before you change or send anything."
    )
    yield Paragraph(caution, is_notice=True)
    if monitor.is_example:
        yield Paragraph(summary.example_notice(), is_notice=True)
    if report.runs_to_rescore:
        yield Paragraph(rescoring.unread_runs(report), is_notice=True)


def _evidence(fact: WrongFact, report: Report) -> Details:
    pages: list[str | Link] = []
    for page in fact.pages:
        pages += [Link(page.url), f"“{page.quote}” ({wrong_facts.page_note(page)})"]
    return Details(
        {
            heading("right_fact"): [_right_fact(fact)],
            heading("how_often"): [wrong_facts.how_often(fact), wrong_facts.history(fact, report.scope)],
            heading("query"): list(fact.queries),
            heading("origins"): list(wrong_facts.origins(fact)),
            heading("spreading_pages"): pages,
            tr("Latest answer"): [tr("{engine}, in analysis {id}", engine=fact.engine, id=fact.analysis_id)],
        }
    )


def _own_pages(corrections: Sequence[Correction]) -> Iterator[Block]:
    if not corrections:
        return
    yield Heading(2, tr("What to change on your own pages"))
    for correction in sorted(corrections, key=lambda correction: correction.page.url):
        page = correction.page
        yield Details(
            {
                heading("page"): [Link(page.url)],
                heading("quote"): [_quotation(page.quote, position_name(page.position))],
                tr("Change it to agree with"): [_right_fact(correction.fact)],
            }
        )


def _requests(monitor: Monitor, corrections: Sequence[Correction]) -> Iterator[Block]:
    if not corrections:
        return
    yield Heading(2, tr("Draft correction requests"))
    yield Paragraph(
        tr(
            "Before you send a draft, check that each page still says this and that the quoted facts may be made "
            "public. Then fill in the brackets."
        )
    )
    for site, site_corrections in _by_site(corrections).items():
        yield Heading(3, site)
        yield correction_request(monitor.my_brand or monitor.name, site, site_corrections)


def _by_site(corrections: Iterable[Correction]) -> dict[str, list[Correction]]:
    by_site: dict[str, list[Correction]] = {}
    for correction in corrections:
        by_site.setdefault(correction.page.site or correction.page.url, []).append(correction)
    return by_site


def _right_fact(fact: WrongFact) -> str:
    return _quotation(wrong_facts.right_fact(fact), wrong_facts.right_fact_source(fact))


def _quotation(words: str, source: str) -> str:
    return f"“{words}” ({source})" if source else f"“{words}”"
