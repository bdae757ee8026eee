"""The fact check of an analysis: what the user's own documents say of each statement about their brand."""

from collections.abc import Sequence
from dataclasses import dataclass

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof.gateway.v1 import judgment_pb2
from citeproof.gateway.v1.judgment_pb2 import VERDICT_CONTRADICTED, VERDICT_UNCHECKED, Statement, Verdict
from citeproof_views.analysis.engines import results_in_order
from citeproof_views.analysis.labels import Figure, Label, Tone
from citeproof_views.analysis.statements import sentence
from citeproof_views.brands import fact_verdict_name, origin_explanation, origin_name
from citeproof_views.i18n import tr, tr_plural
from citeproof_views.positions import position_name

# In the order in which they are listed. Where the facts are silent nothing is wrong, so that is not marked as bad.
_TONES_AND_MARKS = {
    VERDICT_CONTRADICTED: (Tone.BAD, "✗"),
    judgment_pb2.VERDICT_PARTIAL: (Tone.WARNING, "◐"),
    judgment_pb2.VERDICT_ENTAIL: (Tone.GOOD, "✓"),
    judgment_pb2.VERDICT_NOT_FOUND: (Tone.NEUTRAL, "–"),
    VERDICT_UNCHECKED: (Tone.WARNING, "?"),
}


@dataclass(frozen=True, kw_only=True)
class Page:
    """A cited page that says a wrong fact."""

    url: str
    quote: str
    position: str


@dataclass(frozen=True, kw_only=True)
class Check:
    """A statement and its fact check. A text that does not apply is empty."""

    engine: str
    verdict: Label
    is_wrong: bool
    # In the answer's own words.
    sentence: str
    # Which part of the sentence is wrong, if not all of it is.
    wrong_part: str
    # The facts' own words, and their document and position.
    quote: str
    source: str
    # Such as "Origin: your own page.", and what that means.
    origin: str
    origin_explanation: str
    pages: Sequence[Page]


def verdict_label(verdict: Verdict.ValueType) -> Label:
    return Label(fact_verdict_name(verdict), *_TONES_AND_MARKS[_known(verdict)])


def checks(analysis: pb.Analysis) -> list[Check]:
    """Return every fact check, the wrong facts first."""
    checked = [
        (engine, statement, result)
        for engine, result in results_in_order(analysis).items()
        for statement in result.statements
        if statement.HasField("fact_check")
    ]
    order = list(_TONES_AND_MARKS)
    checked.sort(key=lambda entry: order.index(_known(entry[1].fact_check.verdict)))
    return [check_of(*entry) for entry in checked]


def check_of(engine: str, statement: Statement, result: pb.EngineResult) -> Check:
    check = statement.fact_check
    is_wrong = check.verdict == VERDICT_CONTRADICTED
    said = sentence(statement, result)
    # The judge's words may be the whole sentence with its subject put before it.
    has_wrong_part = check.wrong_words not in ("", statement.words) and said not in check.wrong_words
    return Check(
        engine=engine,
        verdict=verdict_label(check.verdict),
        is_wrong=is_wrong,
        sentence=said,
        wrong_part=tr("The wrong part: {words}", words=check.wrong_words) if has_wrong_part else "",
        quote=check.quote,
        source=", ".join(filter(None, [check.document, position_name(check.position)])),
        origin=tr("Origin: {origin}.", origin=origin_name(check.origin)) if is_wrong else "",
        origin_explanation=origin_explanation(check.origin) if is_wrong else "",
        pages=[Page(url=page.url, quote=page.quote, position=position_name(page.position)) for page in check.pages],
    )


def figure(analysis: pb.Analysis) -> Figure | None:
    """Return how many wrong facts the answers hold, or None if no statement was checked."""
    counts = _counts(analysis.summary)
    if not counts.keys() - {VERDICT_UNCHECKED}:
        return None
    wrong = counts.get(VERDICT_CONTRADICTED, 0)
    if wrong:
        value = Label(str(wrong), Tone.BAD, "✗")
        text = tr_plural(
            "{count} sentence about {brand} contradicts your facts",
            "{count} sentences about {brand} contradict your facts",
            wrong,
            brand=analysis.my_brand,
        )
    else:
        value = Label("0", Tone.WARNING, "?") if VERDICT_UNCHECKED in counts else Label("0", Tone.GOOD, "✓")
        text = tr("No checked sentence about {brand} contradicts your facts", brand=analysis.my_brand)
    return Figure(
        subject=analysis.my_brand,
        title=tr("Wrong facts"),
        value=value,
        sentence=text,
        detail=", ".join(analysis.fact_documents),
    )


def tally(summary: pb.Summary) -> list[Label]:
    """Return the API's count of each verdict that occurs, such as "wrong fact: 2"."""
    counts = _counts(summary)
    return [
        Label(f"{fact_verdict_name(verdict)}: {counts[verdict]}", tone, mark)
        for verdict, (tone, mark) in _TONES_AND_MARKS.items()
        if verdict in counts
    ]


def scope(analysis: pb.Analysis) -> str:
    """Return what was checked against what. It is empty without facts or answers, and until the analysis ends."""
    is_running = analysis.status == pb.ANALYSIS_STATUS_PROCESSING
    if is_running or not analysis.fact_documents or not analysis.summary.successful_llms:
        return ""
    documents = ", ".join(analysis.fact_documents)
    if not _counts(analysis.summary).keys() - {VERDICT_UNCHECKED}:
        return tr("No sentence was checked against {documents}.", documents=documents)
    return tr("A machine checked what is said of you against {documents}, and it can be wrong.", documents=documents)


def needs_pages_read(analysis: pb.Analysis) -> bool:
    """Return whether a wrong fact cites a page, and is untraced only because the citations were not verified."""
    return any(
        statement.fact_check.origin == judgment_pb2.ORIGIN_UNTRACED and statement.citation_positions
        for result in analysis.results.values()
        if result.has_only_fact_checks
        for statement in result.statements
    )


def _counts(summary: pb.Summary) -> dict[Verdict.ValueType, int]:
    return {entry.verdict: entry.count for entry in summary.fact_counts}


def _known(verdict: Verdict.ValueType) -> Verdict.ValueType:
    """Return a verdict, or UNCHECKED for one that is unset or from a later release."""
    return verdict if verdict in _TONES_AND_MARKS else VERDICT_UNCHECKED
