"""Step E's checks that only a patent claim needs, whichever judge ruled."""

from citeproof_judgment.language import remarks
from citeproof_judgment.language.figures import conflict
from citeproof_judgment.patents import wording
from citeproof_judgment.pipeline.case import ENTAIL, OVERSTATED, PARTIAL, Case, Ruling

_WORDS_NAMED = 5
_MOSTLY = 0.7


def check_disclosure(case: Case) -> None:
    for ruling in case.passed():
        feature, source, passage = ruling.feature, ruling.sources[0], ruling.passage(case)
        if ruling.status == PARTIAL and (clash := conflict(ruling.claimed, passage)) and clash[0].has_unit:
            case.caution(feature, source, remarks.DIFFERS.of(*(each.with_bound for each in clash)))
        elif ruling.status == ENTAIL and (pair := wording.opposed(feature.reading, passage, _nearby(case, ruling))):
            case.lower(ruling, remarks.DIFFERS.of(*(f"“{each}”" for each in pair)), OVERSTATED)
        elif ruling.status == ENTAIL:
            _check_full_match(case, ruling)


def _nearby(case: Case, ruling: Ruling) -> str:
    """The other sentences that say most of the feature."""
    own = (each.text for each in case.evidence(ruling.feature) if each.source in ruling.sources)
    return " ".join(each for each in own if wording.share_held(ruling.claimed, each) >= _MOSTLY)


def _check_full_match(case: Case, ruling: Ruling) -> None:
    feature, source = ruling.feature, ruling.sources[0]
    if len({each.sentence.paragraph for each in ruling.evidence}) > 1:
        case.caution(feature, source, remarks.SEVERAL_PARAGRAPHS)
    unquoted = wording.missing_words(ruling.claimed, ruling.text)
    absent = wording.missing_words(ruling.claimed, ruling.text, source.index.holders)
    if unquoted:
        ruling.is_explicit = False
    for remark, words in (
        (remarks.NOWHERE, absent),
        (remarks.UNQUOTED, [each for each in unquoted if each not in absent]),
    ):
        if words := wording.as_claimed(words, feature.description)[:_WORDS_NAMED]:
            case.caution(feature, source, remark.of(", ".join(f"“{each}”" for each in words)))
