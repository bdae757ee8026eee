"""Engines' and writers' answers as HTML, with their citations, their verdicts and the brand marked."""

import re
from collections.abc import Callable, Iterator, Sequence

from markupsafe import Markup

from citeproof.gateway.v1.analysis_pb2 import EngineResult
from citeproof.gateway.v1.judgment_pb2 import VERDICT_CONTRADICTED, Statement
from citeproof.gateway.v1.research_pb2 import ResearchAnswer
from citeproof_app.web.prose import Highlight, Insertion, render
from citeproof_app.web.templating import external_link
from citeproof_views.analysis import facts
from citeproof_views.analysis.statements import verified
from citeproof_views.answers.citations import citation_places, without_marks_at, without_own_numbers
from citeproof_views.answers.layout import MAX_CHARACTERS, Layout, layout_of
from citeproof_views.i18n import tr
from citeproof_views.research.answer_text import research_layout
from citeproof_views.safe_text import enum_name
from citeproof_views.verdicts import verdict_mark, verdict_name

# Returns the address of a source, given its number and the index of the statement that quotes it, if one does.
SourceLink = Callable[[int, int | None], str]

# How a writer's answer marks a source in its text.
_SOURCE_NUMBER = re.compile(r"\[(\d{1,4})\]")


def of_engine(result: EngineResult, id_prefix: str) -> Markup:
    """Return an engine's answer. The buttons of its statement N open the popover with the id `{id_prefix}-N`."""
    layout = layout_of(result.answer)
    brands = [Highlight(span.start, span.end, "brand") for span in result.brand_mention_spans]
    judged = verified(result)
    insertions = [
        *_citation_links(result),
        *_verdict_buttons(layout, judged, id_prefix),
        *_fact_buttons(layout, result.statements, id_prefix),
    ]
    highlights = [*_verdict_highlights(judged), *_wrong_fact_highlights(result.statements), *brands]
    return render(without_own_numbers(layout, result), insertions, highlights)


def of_writer(answer: ResearchAnswer, source_numbers: Sequence[int], link: SourceLink) -> Markup:
    """Return a research answer. The button of its statement N opens the popover with the id `s-N`."""
    layout = research_layout(answer)
    links = list(_source_links(answer, source_numbers, link))
    pieces = without_marks_at(layout.pieces, (source_link.offset for source_link in links))
    # An answer that no model wrote only quotes its sources, so it shows no verdicts.
    judged = answer.statements if answer.model else ()
    return render(pieces, [*links, *_verdict_buttons(layout, judged, "s")], _verdict_highlights(judged))


def _citation_links(result: EngineResult) -> Iterator[Insertion]:
    for offset, citation in citation_places(result):
        link = external_link(citation.clean_url, str(citation.position))
        yield Insertion(offset, Markup('<sup class="cite">{}</sup>').format(link))


def _source_links(answer: ResearchAnswer, source_numbers: Sequence[int], link: SourceLink) -> Iterator[Insertion]:
    template = Markup('<sup class="cite"><a href="{}" aria-label="{}">{}</a></sup>')
    for mark in _SOURCE_NUMBER.finditer(answer.text):
        number = int(mark[1])
        if number in source_numbers:
            address = link(number, _quoting_statement(answer.statements, mark.start(), number))
            yield Insertion(mark.end(), template.format(address, tr("Source {number}", number=mark[1]), mark[1]))


def _quoting_statement(statements: Sequence[Statement], offset: int, source_number: int) -> int | None:
    """Return the index of the last statement that starts by `offset`, if its quote is from this source."""
    earlier = [index for index, statement in enumerate(statements) if statement.start <= offset]
    if earlier and statements[earlier[-1]].source_number == source_number:
        return earlier[-1]
    return None


def _verdict_highlights(statements: Sequence[Statement]) -> list[Highlight]:
    return [
        Highlight(statement.start, statement.end, f"said-{enum_name(statement, 'verdict')}") for statement in statements
    ]


def _verdict_buttons(layout: Layout, statements: Sequence[Statement], id_prefix: str) -> Iterator[Insertion]:
    """Yield a button for each statement, placed after any citation marks that follow it."""
    template = Markup(' <button type="button" class="verdict {style}" popovertarget="{id}">{mark} {name}</button>')
    for index, statement in enumerate(statements):
        if statement.end > MAX_CHARACTERS:
            break
        button = template.format(
            style=enum_name(statement, "verdict"),
            id=f"{id_prefix}-{index}",
            mark=verdict_mark(statement.verdict),
            name=verdict_name(statement.verdict),
        )
        yield Insertion(layout.after_marks(statement.end), button)


def _wrong_fact_highlights(statements: Sequence[Statement]) -> list[Highlight]:
    wrong = [statement for statement in statements if statement.fact_check.verdict == VERDICT_CONTRADICTED]
    return [Highlight(statement.start, statement.end, "said-contradicted") for statement in wrong]


def _fact_buttons(layout: Layout, statements: Sequence[Statement], id_prefix: str) -> Iterator[Insertion]:
    """Yield a button for each statement that has a fact check."""
    template = Markup(' <button type="button" class="verdict {tone}-news" popovertarget="{id}">{mark} {name}</button>')
    for index, statement in enumerate(statements):
        if statement.HasField("fact_check") and statement.end <= MAX_CHARACTERS:
            label = facts.verdict_label(statement.fact_check.verdict)
            button = template.format(tone=label.tone, id=f"{id_prefix}-{index}", mark=label.mark, name=label.text)
            yield Insertion(layout.after_marks(statement.end), button)
