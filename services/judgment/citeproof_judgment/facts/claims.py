"""The claims that an answer's statements make about the user's brand."""

from collections.abc import Sequence
from dataclasses import dataclass

from citeproof.gateway.v1.judgment_pb2 import Statement
from citeproof_judgment.context.statements import MAX_STATEMENT_CHARACTERS, InContext
from citeproof_judgment.language.brands import Brands
from citeproof_judgment.language.clauses import Clause, as_sentence, split_clauses
from citeproof_judgment.language.pronouns import find_pronoun
from citeproof_judgment.local.facts.products import is_sibling_product
from citeproof_judgment.pipeline.claim_state import ClaimState, label_sources
from citeproof_judgment.pipeline.contradictions import words_of
from citeproof_judgment.pipeline.index import Index

# The user's index among a request's brands.
MINE = 0
_MAX_LABEL_WORDS = 5


@dataclass(frozen=True, slots=True, eq=False)
class BrandClaim:
    """One clause or table cell. Each is judged by itself, since only a part of a statement may be wrong."""

    statement: Statement
    # It reads as a sentence that names the brand, or stands after the brand's name.
    clause: Clause
    # The same for a person, who needs no labels if it names the brand.
    text: str

    def state(self, indexes: Sequence[Index], brands: Brands, *, is_against_facts: bool) -> ClaimState:
        """Return the claim, ready to be judged against the user's facts or against a cited page."""
        brand = brands.names[MINE][0]
        return ClaimState(
            claim=self.clause.reading,
            sources=label_sources(indexes),
            is_from_answer=True,
            is_fact_check=True,
            is_against_facts=is_against_facts,
            subject=brand if self.clause.reading.startswith(f"{brand}: ") else "",
            brands=brands,
            given=[self.clause],
        )


def claims_of(
    statement: Statement, reading: InContext, titles: Sequence[str], brands: Brands, facts: Sequence[Index]
) -> list[BrandClaim]:
    """Return the claims of a statement about the user's brand. In "A costs $5, while B costs $9", only one is A's.

    `titles` are the headings and list items that it stands under. Of those and of its own labels, it keeps the ones
    that may name a plan or a product. The others only distract the models.
    """
    if len(reading.words) > MAX_STATEMENT_CHARACTERS:
        return []
    brand = brands.names[MINE][0]
    own_labels, sentence = _split_labels(reading.as_written or reading.sentence)
    clauses = [Clause(cell, as_sentence(cell)) for cell in reading.cells] or split_clauses(sentence)
    labels = [*titles, *([] if reading.cells else own_labels)]
    in_own_labels = brands.named_in(" ".join(own_labels))
    is_mine = bool(reading.cells) or not in_own_labels or MINE in in_own_labels
    claims = []
    for clause in clauses:
        if named := brands.named_in(clause.reading):
            is_mine = MINE in named
        if not is_mine:
            continue
        words = clause.reading
        pronoun = find_pronoun(words)
        if pronoun and pronoun.needs_name:  # "it" may as well be a product
            words = pronoun.replaced_by(brand)
        kept = _useful_labels(labels, words, brands, facts)
        names_brand = MINE in brands.named_in(words)
        labelled = words if names_brand and not kept else ": ".join([brand, *kept, words])
        claims.append(BrandClaim(statement, Clause(clause.text, labelled), words if names_brand else labelled))
    return claims


def is_in_facts(name: str, facts: Sequence[Index]) -> bool:
    """Return whether the facts use every word of a name."""
    return all(any(index.sentences_with(word) for index in facts) for word in words_of(name))


def _split_labels(sentence: str) -> tuple[list[str], str]:
    """Return the labels that a sentence opens with, as "Pricing: Solo: It is $5." has two, and the rest of it."""
    labels = []
    label, colon, rest = sentence.partition(": ")
    while colon and len(label.split()) <= _MAX_LABEL_WORDS and rest:
        labels.append(label)
        sentence = rest
        label, colon, rest = sentence.partition(": ")
    return labels, sentence


def _useful_labels(labels: Sequence[str], words: str, brands: Brands, facts: Sequence[Index]) -> list[str]:
    kept = []
    for label in labels:
        for start, end, _ in reversed(brands.find(label)):
            label = label[:start] + label[end:]
        label = label.strip(" :.,–—-")
        label_words = words_of(label)
        is_own_label = label_words and len(label.split()) <= _MAX_LABEL_WORDS and not label_words <= words_of(words)
        # A label with a bare value, as in "Founded: 2018", is all that says what the value is.
        is_needed = len(words_of(words)) < 2 and labels[-1].endswith(label)
        is_product = is_in_facts(label, facts) or any(is_sibling_product(label, index) for index in facts)
        if is_own_label and (is_needed or is_product):
            kept.append(label)
    return list(dict.fromkeys(kept))
