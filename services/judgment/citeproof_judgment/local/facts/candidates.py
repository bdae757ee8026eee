"""Finding the facts that a claim may be about, each written so that it can be read alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citeproof_judgment.documents.sections import Section
from citeproof_judgment.documents.table_rows import cells_of, header_of, is_header
from citeproof_judgment.language.clauses import as_sentence, subject_phrase
from citeproof_judgment.language.figures import find_figures
from citeproof_judgment.language.names import Names
from citeproof_judgment.language.terms import terms
from citeproof_judgment.local.facts.products import names_other_product
from citeproof_judgment.local.passages import Place
from citeproof_judgment.pipeline.claim_state import ClaimState
from citeproof_judgment.pipeline.contradictions import may_contradict, words_of
from citeproof_judgment.pipeline.index import Embed, Index
from citeproof_judgment.pipeline.search import Matches

_SENTENCES_COMPARED = 24
_MAX_SENTENCES_IN_AN_ANSWER = 3
_QUESTION_OR_ANSWER_MARK = re.compile(r"^\W*[QA][:.](?: |$)")
# Between the facts of "Solo costs $12; Crew costs $30" or "주 2회 99,000원, 주 3회 139,000원".
_BETWEEN_FACTS = re.compile(r"; |, | / | and (?=\S+ \S+ \S)")
_MAX_PARTS = 8
# Titles of a second column that say nothing of its values.
_EMPTY_TITLES = ("value", "details", "detail", "description", "answer", "내용", "값", "설명", "상세")


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """A sentence, or one of the facts that it lists."""

    place: Place
    # Its own words, and the same after its headings and the question that it answers.
    own_words: str
    text: str
    # The share of the claim's words that `text` holds, without figures, and their similarity in meaning.
    words: float
    meaning: float

    @property
    def relevance(self) -> float:
        return self.words + self.meaning


async def find_candidates(state: ClaimState, claim: str, found: Sequence[Matches], embed: Embed) -> list[Candidate]:
    """Return the facts that are nearest to a claim, the nearest first. The claim's figures do not count.

    A wrong claim often has another plan's figure, and would otherwise be matched with that plan.
    """
    claim_words = words_of(claim) - {term for name in state.brands.names[0] for term in terms(name)}
    covering = [matches for matches in found if not names_other_product(claim, matches.index)]
    facts = [fact for matches in covering for fact in _facts_near(state, matches, claim_words)]
    if not facts:
        return []
    claim_vector, *vectors = await embed([claim, *(text for _, _, text in facts)])
    shares = {matches: matches.index.shares(dict.fromkeys(claim_words, 1)) for matches in found}
    candidates = []
    for (place, own_words, text), vector in zip(facts, vectors, strict=True):
        words = sum(shares[place.matches].get(word, 0) for word in words_of(text))
        candidates.append(Candidate(place, own_words, text, words, float(vector @ claim_vector)))
    return sorted(candidates, key=lambda candidate: -candidate.relevance)


def _facts_near(state: ClaimState, matches: Matches, claim_words: set[str]) -> Iterator[tuple[Place, str, str]]:
    """Yield the place, the own words and the whole text of each fact in a source's best sentences."""
    index = matches.index
    best = set(matches.best(_SENTENCES_COMPARED))
    # An answer such as "$25." has none of the words of its question.
    answers = {number + 1 for number in best if _is_question(index.texts[number]) and number + 1 < len(index)}
    for number in sorted(best | answers):
        sentence = _reading_of(index, number)
        if _states_a_fact(index, number, sentence) and _is_about_my_brand(state, matches, number):
            context = _context_of(index, number, claim_words)
            for part in _parts_of(sentence, _lines_of(index, number)):
                yield Place(matches, number), part, " ".join([*context, as_sentence(part)])


def _reading_of(index: Index, number: int) -> str:
    """Return a sentence, or a row of two cells with its column's title, as wider tables' cells are read.

    A table's header reads as nothing.
    """
    sentence = _plain(index.texts[number])
    cells = cells_of(sentence)
    if len(cells) < 2:
        return sentence
    text = index.document.text
    start = index.document.sentences[number].start
    if is_header(text, start):
        return ""
    if len(cells) > 2:
        return sentence
    name, value = cells
    header = header_of(text, start)
    title = cells_of(_plain(text[header[0] : header[1]]))[-1] if header else ""
    return f"{name}: {value}" if not title or title.lower() in _EMPTY_TITLES else f"{title}, {name}: {value}"


def _states_a_fact(index: Index, number: int, sentence: str) -> bool:
    section = index.sections[number]
    is_bare_heading = section is not None and number in section.heading and not find_figures(sentence)
    return bool(sentence) and not (is_bare_heading or _is_question(sentence))


def _is_about_my_brand(state: ClaimState, matches: Matches, number: int) -> bool:
    """Return whether a sentence can speak of the user's brand. A cited page may cover other brands too."""
    index = matches.index
    if not may_contradict(state, matches.source, number):
        return False
    if state.is_against_facts:
        return True
    subject = subject_phrase(index.texts[index.antecedents.get(number, number)])
    if Names(state.brands, [index.usage]).distinctive_in(subject) and 0 not in state.brands.named_in(subject):
        return False
    paragraph = index.document.paragraph_at(index.document.sentences[number].start)
    surroundings = "\n".join([*(section.title for section in index.path(number)), paragraph])
    return 0 in state.brands.named_in(surroundings) or 0 not in state.brands.named_in(index.document.text)


def _context_of(index: Index, number: int, claim_words: set[str]) -> list[str]:
    """Return a sentence's headings, and the question that it answers.

    The document's title only distracts the models, unless it has a word of the claim, such as the product's name.
    """
    path = index.path(number)
    sections = [section for section in path if not _is_title(index, section) or words_of(section.title) & claim_words]
    context = [section.title for section in sections if number not in section.heading]
    for earlier in range(number - 1, max(number - 1 - _MAX_SENTENCES_IN_AN_ANSWER, -1), -1):
        if index.sections[earlier] is index.sections[number] and _is_question(index.texts[earlier]):
            context.append(index.texts[earlier])
            break
    titles = dict.fromkeys(_plain(title) for title in context)
    return [title if title.endswith("?") else f"{title}:" for title in titles]


def _is_title(index: Index, section: Section) -> bool:
    """Return whether a heading is the whole document's, and so says nothing of any one sentence."""
    opens_document = section.is_guessed and section.heading.start <= 1  # the brand's name may stand above it
    return opens_document or index.spans_all(section)


def _lines_of(index: Index, number: int) -> list[str]:
    """Return the lines that were read as one sentence. In a fact sheet they are more often several facts."""
    sentence = index.document.sentences[number]
    lines = index.document.text[sentence.start : sentence.end].splitlines()
    return [_plain(line) for line in lines[:_MAX_PARTS] if line.strip()] if len(lines) > 1 else []


def _parts_of(sentence: str, lines: Sequence[str]) -> list[str]:
    """Return a sentence, and then its lines or its parts with figures. Models give one part another's figure."""
    with_figures = [part for part in _BETWEEN_FACTS.split(sentence) if find_figures(part)]
    parts = lines or with_figures[:_MAX_PARTS]
    return [sentence, *parts] if len(parts) > 1 else [sentence]


def _plain(sentence: str) -> str:
    return _QUESTION_OR_ANSWER_MARK.sub("", sentence.replace("**", "")).strip()


def _is_question(sentence: str) -> bool:
    return sentence.rstrip("*_ ").endswith(("?", "？"))
