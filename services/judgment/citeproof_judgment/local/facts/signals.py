"""What the models and code make of a claim beside each of its nearest facts: the inputs of the fitted rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from citeproof_judgment.language.figures import Bound, Figure, broad_kind, find_figures, respell, unstated
from citeproof_judgment.language.terms import is_negated, language_of
from citeproof_judgment.local.facts.candidates import Candidate
from citeproof_judgment.local.facts.matters import is_other_matter
from citeproof_judgment.local.panels import Panel
from citeproof_judgment.local.scoring import Models
from citeproof_judgment.pipeline.contradictions import share_held, words_of

_CANDIDATES_READ = 3
# Of the nearest this many, the first with another figure is read too.
_CANDIDATES_WITH_FIGURES = 6
# A fact is not read if its relevance is below this, or this far below the nearest one's.
_MIN_RELEVANCE = 0.25
_MAX_RELEVANCE_GAP = 0.3
# Log-odds beyond this say no more.
_SUREST = 6
# The similarity in meaning that a fact needs to decide a claim with which it shares no word or kind of figure.
_MIN_MEANING_ALONE = 0.5


@dataclass(frozen=True, slots=True)
class Comparison:
    """A claim beside one fact, or beside its nearest facts together."""

    facts: Sequence[Candidate]
    signals: dict[str, float]
    # Whether the facts are close enough to the claim's matter to support it, and to contradict it.
    may_support: bool
    may_contradict: bool


async def compare(
    claim: str, brand: str, candidates: Sequence[Candidate], panel: Panel, models: Models
) -> list[Comparison]:
    """Return a comparison with each fact that is worth reading, and last one with those facts together."""
    read = _worth_reading(claim, candidates)
    groups = [[fact] for fact in read]
    in_own_sentences = list({fact.place: fact for fact in reversed(read)}.values())[::-1]
    if len(in_own_sentences) > 1:
        groups.append(in_own_sentences)
    comparisons = []
    for facts in groups:
        signals = _counted_signals(claim, facts, candidates) | await _model_signals(claim, brand, facts, panel, models)
        is_on_the_matter = _is_on_the_matter(facts[0], signals)
        may_contradict = is_on_the_matter and len(facts) == 1 and not _is_look_alike(claim, facts[0], signals)
        may_support = is_on_the_matter and _shares_something(claim, facts, signals)
        comparisons.append(Comparison(facts, signals, may_support, may_contradict))
    for comparison in comparisons:
        comparison.signals.update(_rival_signals(comparison, comparisons))
    return comparisons


def _is_on_the_matter(fact: Candidate, signals: dict[str, float]) -> bool:
    """Return whether a fact bears on a claim. The models link an opinion, such as "Avoid it", to nearly any fact."""
    has_like_figure = signals["other_figure"] or signals["figures_stated"]
    return bool(fact.words or has_like_figure or fact.meaning >= _MIN_MEANING_ALONE)


def _shares_something(claim: str, facts: Sequence[Candidate], signals: dict[str, float]) -> bool:
    """Return whether facts have a word or a figure of a claim, or are in a language where that can't be told."""
    is_foreign = language_of(claim) != language_of(facts[0].text)
    return bool(is_foreign or signals["figures_stated"] or any(fact.words for fact in facts))


def _is_look_alike(claim: str, fact: Candidate, signals: dict[str, float]) -> bool:
    # Without another figure or a negation, the changed word is the wrong fact itself, as a wrong city is.
    differs_otherwise = signals["other_figure"] or signals["one_negated"]
    return bool(differs_otherwise) and is_other_matter(claim, fact.text)


def _worth_reading(claim: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    if not candidates:
        return []
    floor = max(candidates[0].relevance - _MAX_RELEVANCE_GAP, _MIN_RELEVANCE)
    near = [candidate for candidate in candidates[:_CANDIDATES_WITH_FIGURES] if candidate.relevance >= floor]
    with_other_figure = [candidate for candidate in near if other_figure(claim, candidate.own_words)]
    return list(dict.fromkeys([*near[:_CANDIDATES_READ], *with_other_figure[:1]]))


def other_figure(claim: str, fact: str) -> tuple[Figure, Figure] | None:
    """Return a figure of the claim's that a fact lacks, and one of the same kind that the fact has in its place."""
    claimed = _figures_of(claim)
    stated = _figures_of(fact)
    missing = [own for own in claimed if not any(own.follows_from(other) for other in stated)]
    unclaimed = [other for other in stated if not any(own.follows_from(other) for own in claimed)]
    pairs = [(own, other) for own in missing for other in unclaimed if broad_kind(own) == broad_kind(other)]
    return max(pairs, key=lambda pair: pair[0].has_unit, default=None)


def _figures_of(text: str) -> list[Figure]:
    """Return a text's figures. A brand's "up to $600" is its limit, so "up to $1,000" does not follow from it."""
    figures = [figure for figure in find_figures(text) if figure.has_unit or not figure.is_article]
    return [replace(figure, bound=Bound.EXACT) if figure.bound is Bound.AT_MOST else figure for figure in figures]


def _counted_signals(claim: str, facts: Sequence[Candidate], candidates: Sequence[Candidate]) -> dict[str, float]:
    nearest = facts[0]
    text = " ".join(fact.text for fact in facts)
    has_figures = any(not figure.is_article for figure in find_figures(claim))
    has_unstated = bool(unstated(claim, find_figures(text)))
    figures = other_figure(claim, nearest.own_words) if len(facts) == 1 else None
    fact_words = words_of(nearest.text)
    fact_words_held = share_held(fact_words, words_of(claim)) if fact_words else 0
    return {
        "words": nearest.words,
        "fact_words": fact_words_held,
        "meaning": nearest.meaning,
        # Another fact has more of the claim's words, as the row of the plan that the claim names does.
        "words_behind": max(candidate.words for candidate in candidates) - nearest.words,
        "relevance_behind": candidates[0].relevance - nearest.relevance,
        "figures_stated": has_figures and not has_unstated,
        "figures_unstated": has_unstated,
        "other_figure": bool(figures),
        "other_amount": bool(figures and figures[0].kind),
        "other_figure_with_words": fact_words_held + nearest.words if figures else 0,
        "one_negated": is_negated(claim) != is_negated(nearest.own_words),
        "is_joint": len(facts) > 1,
    }


async def _model_signals(
    claim: str, brand: str, facts: Sequence[Candidate], panel: Panel, models: Models
) -> dict[str, float]:
    premise = respell(" ".join(fact.text for fact in facts), claim)
    if brand in claim and brand not in premise:
        premise = f"{brand}: {premise}"
    first, second = [await models.infer(model, premise, claim) for model in panel.models]
    # The first English model knows no contradiction.
    denials = [_capped(opinion.contradiction) for opinion in (first, second) if opinion.contradiction > float("-inf")]
    signals = {
        "first_support": _capped(first.entailment),
        "second_support": _capped(second.entailment),
        "denial": fmean(denials),
        "clear_denial": max(min(denials), 0),
        "support_if_corrected": 0.0,
        "gain_if_corrected": 0.0,
    }
    # A claim that would be supported if it had the fact's figure is about the same thing, and wrong.
    figures = other_figure(claim, facts[0].own_words) if len(facts) == 1 else None
    if figures:
        claimed, stated = figures
        corrected = claim[: claimed.start] + stated.text + claim[claimed.end :]
        support = fmean([_capped((await models.infer(model, premise, corrected)).entailment) for model in panel.models])
        signals["support_if_corrected"] = support
        signals["gain_if_corrected"] = support - _support(signals)
    return signals


def _rival_signals(comparison: Comparison, comparisons: Sequence[Comparison]) -> dict[str, float]:
    """Return how well the other facts speak for the claim and against it, if they fit its words as well."""
    own_words = comparison.signals["words"]
    others = [other.signals for other in comparisons if other is not comparison and other.signals["words"] >= own_words]
    return {
        "support_elsewhere": max((max(_support(other), 0) for other in others), default=0),
        "figures_elsewhere": any(other["figures_stated"] and not other["is_joint"] for other in others),
        "denial_elsewhere": max((other["clear_denial"] for other in others), default=0),
    }


def _support(signals: dict[str, float]) -> float:
    return (signals["first_support"] + signals["second_support"]) / 2


def _capped(log_odds: float) -> float:
    return max(min(log_odds, _SUREST), -_SUREST)
