"""Telling that a claim is about a product that a document does not cover, though the same brand sells both."""

import re

from citeproof_common.text.korean import is_syllable
from citeproof_judgment.language.clauses import subject_phrase
from citeproof_judgment.language.names import WORD, without_particle
from citeproof_judgment.pipeline.index import Index

# "the Enterprise plan"
_NAMED_PLAN = re.compile(r"(?<=[a-z] )([A-Z]\w+) (?:plan|tier|model|edition|package|membership)\b")
# A Korean product's name ends in its kind, as 운전자보험 and 암보험 end in 보험.
_KIND_SYLLABLES = 2
_MIN_PRODUCT_SYLLABLES = 3


def names_other_product(claim: str, index: Index) -> bool:
    """Return whether a claim's labels or its subject name a plan or a product that the document never names."""
    labels, _, sentence = claim.rpartition(": ")
    plans = _NAMED_PLAN.findall(subject_phrase(sentence))
    if any(plan.lower() not in index.document.text.lower() for plan in plans):
        return True
    # In "운전자보험의 보험료는", the product is the owner.
    owner, _, _ = subject_phrase(sentence).rpartition("의 ")
    return is_sibling_product(f"{labels} {owner}", index)


def is_sibling_product(title: str, index: Index) -> bool:
    """Return whether a title has a Korean name that the document lacks, of a kind that its headings have."""
    headings = " ".join(section.title for section in index.members)
    kinds = {word[-_KIND_SYLLABLES:] for word in _korean_names(headings)}
    unspaced = index.document.text.replace(" ", "")
    return any(name[-_KIND_SYLLABLES:] in kinds and name not in unspaced for name in _korean_names(title))


def _korean_names(text: str) -> list[str]:
    words = [without_particle(word) for word in WORD.findall(text) if is_syllable(word[-1])]
    return [word for word in words if len(word) >= _MIN_PRODUCT_SYLLABLES]
