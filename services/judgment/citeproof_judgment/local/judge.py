"""The local judge's part in each step."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof_judgment.language.terms import language_of, names, terms
from citeproof_judgment.local.calibration import Calibration
from citeproof_judgment.local.reading import Excerpt, Models, Panel, Reading, panel_for, read
from citeproof_judgment.pipeline.case import (
    CONTRADICTED,
    ENTAIL,
    NOT_FOUND,
    PARTIAL,
    Case,
    Feature,
    Ruling,
    Source,
)
from citeproof_judgment.pipeline.checks import OVERSTATED
from citeproof_judgment.pipeline.judge import Lead
from citeproof_judgment.pipeline.search import Matches, match

# Above even odds, since passing a wrong claim costs more than doubting a right one.
PASS_MARK = 0.55
_PARTIAL_MARK = 0.5
# Relevance. The models find entailment and contradiction in unrelated text, so they are not shown it.
_GATE, _GATE_TO_DENY, _GATE_TO_DENY_ALONE = 0.25, 0.4, 0.55
_NEARLY_QUOTED = 0.7
# Log-odds, of contradiction and of entailment.
_DENIES, _DOUBTS = 2, -2
_SENTENCES_TRIED_FOR_DENIAL = 3
_MOST_READ_TOGETHER = 3
# In words. A longer claim can't be read in one pass beside its evidence.
_LONGEST_WHOLE = 80


class LocalJudge:
    kind = pb.JUDGE_LOCAL

    def __init__(self, models: Models, calibration: Calibration | None = None) -> None:
        self._models = models
        self._rules = calibration or Calibration.load()
        self.embed = models.embed

    async def split(self, case: Case) -> None:
        return None

    async def queries(self, case: Case, features: Sequence[Feature]) -> list[list[str]]:
        """It searches by meaning, which does what other words would."""
        return [[] for _ in features]

    async def decide(self, case: Case, leads: Sequence[Lead]) -> None:
        """One sentence at a time, which is quick and settles the plain cases."""
        for lead in _past_gate(leads):
            reading = await self._read_alone(case, lead.feature.reading, lead.matches)
            denies = reading.signals["contradiction"] > _DENIES and reading.signals["relevance"] >= _GATE_TO_DENY_ALONE
            case.rulings.append(self._ruling(case, lead.feature, reading, reading if denies else None))

    async def decide_again(self, case: Case, leads: Sequence[Lead]) -> None:
        """Several sentences together: from one document, then from several, then for the claim as a whole."""
        relevant = _past_gate(leads)
        for lead in relevant:
            case.rulings = [
                each for each in case.rulings if (each.feature, each.sources) != (lead.feature, [lead.source])
            ]
            case.rulings.append(await self._rule_together(case, lead.feature, [lead.matches]))
        # Two references together disclose no feature of a patent.
        for feature in [] if case.is_patent else case.short():
            found = sorted((each.matches for each in relevant if each.feature == feature), key=lambda each: -each.top)
            if len(found) > 1 and case.status(feature) != CONTRADICTED:
                joint = await self._rule_together(case, feature, found[:_MOST_READ_TOGETHER])
                case.rulings += [joint] if joint.status == ENTAIL else []
        if len(case.features) > 1 and case.verdict == PARTIAL and _is_readable_whole(case):
            # A clause that was cut from its sentence may have lost what "it" was.
            reading = await self.read_whole(case)
            case.likelihood = self._likelihood(reading)
            for feature in case.short() if case.likelihood >= PASS_MARK else ():
                excerpts = [
                    await self._excerpt(case, feature.reading, each.matches, reading.panel.words)
                    for each in reading.excerpts
                ]
                case.rulings.append(self._ruling(case, feature, replace(reading, excerpts=excerpts), None))

    async def review(self, case: Case) -> str:
        """What holds of each part alone may not hold of the whole, or in its context."""
        if case.verdict != ENTAIL or not _is_readable_whole(case):
            return ""
        case.likelihood = self._likelihood(await self.read_whole(case))
        if case.likelihood < PASS_MARK:
            weakest = min(case.features, key=lambda each: case.passed(each)[0].likelihood)
            for ruling in case.passed(weakest):
                if ruling.status == ENTAIL:
                    case.lower(
                        ruling, "Read whole and in context, the claim says more than this does.", case.likelihood
                    )
        return f"Read the whole claim in context: {case.likelihood:.2f}."

    async def decide_at_once(self, case: Case, leads: Sequence[Lead]) -> None:
        for lead in _past_gate(leads):
            reading = await self._read_together(case, lead.feature.reading, [lead.matches])
            case.rulings.append(self._ruling(case, lead.feature, reading, reading if _denies(reading) else None))

    async def read_whole(self, case: Case) -> Reading:
        """The claim against the documents that bear most on its features."""
        leading = [
            (case.passed(each)[0].sources if case.passed(each) else [case.evidence(each)[0].source])
            for each in case.features
        ]
        sources = list(dict.fromkeys(source for each in leading for source in each))
        text = case.features[0].reading if len(case.features) == 1 else " ".join(case.claim.split())
        reading = await self._read_together(case, text, [await self._match(case, each, text) for each in sources])
        if not reading.panel.prefers_one:
            return reading
        alone = []
        for feature in case.features:
            found = [await self._match(case, each, feature.reading) for each in sources]
            alone.append(await self._read_alone(case, feature.reading, max(found, key=lambda each: each.top)))
        return reading.or_stronger(min(each.signals["entailment"] for each in alone))

    async def _match(self, case: Case, source: Source, text: str) -> Matches:
        return await match(source, text, self.embed, everywhere=case.is_searched_throughout)

    async def _excerpt(self, case: Case, text: str, other: Matches, words: int) -> Excerpt:
        matches = await self._match(case, other.source, text)
        return Excerpt(matches, await asyncio.to_thread(matches.cover, words))

    async def _read(self, case: Case, text: str, excerpts: Sequence[Excerpt], panel: Panel) -> Reading:
        case.models.update(dict.fromkeys(f"{each.repository}@{each.revision[:12]}" for each in panel.models))
        return await read(text, excerpts, panel, self._models)

    async def _read_alone(self, case: Case, text: str, matches: Matches) -> Reading:
        panel = panel_for(text, [matches])
        first, *others = matches.best(panel.tries)
        numbers = [first, *(each for each in others if matches.relevance[each] >= max(_GATE, 0.8 * matches.top))]
        readings = [await self._read(case, text, [Excerpt(matches, [each])], panel) for each in numbers]
        return max(readings, key=lambda each: max(each.signals["entailment"], 0))

    async def _read_together(self, case: Case, text: str, found: Sequence[Matches]) -> Reading:
        panel = panel_for(text, found)
        words = panel.words // len(found)
        excerpts = [
            Excerpt(
                each,
                range(len(each.index))
                if each.index.lengths.sum() <= words
                else await asyncio.to_thread(each.cover, words),
            )
            for each in found
        ]
        return await self._read(case, text, excerpts, panel)

    async def _rule_together(self, case: Case, feature: Feature, found: Sequence[Matches]) -> Ruling:
        reading = await self._read_together(case, feature.reading, found)
        if reading.panel.prefers_one:
            alone = await self._read_alone(case, feature.reading, found[0])
            reading = max(alone, reading, key=lambda each: each.signals["entailment"])
        denial = await self._denial(case, feature, reading) if len(found) == 1 else None
        return self._ruling(case, feature, reading, denial)

    async def _denial(self, case: Case, feature: Feature, reading: Reading) -> Reading | None:
        """An accusation needs one sentence that a reader can be shown."""
        matches = reading.excerpts[0].matches
        for number in matches.best(_SENTENCES_TRIED_FOR_DENIAL) if _denies(reading) else ():
            alone = await self._read(case, feature.reading, [Excerpt(matches, [number])], reading.panel)
            if alone.signals["contradiction"] > 0 and alone.signals["relevance"] >= _GATE:
                return alone
        return None

    def _likelihood(self, reading: Reading) -> float:
        """No likeness of wording outweighs a model that denies a text, or doubts one that is nearly a quotation."""
        likelihood, signals = self._rules.supported[reading.panel.name].likelihood(reading), reading.signals
        is_altered = signals["relevance"] >= _NEARLY_QUOTED and signals["entailment"] < _DOUBTS
        is_vetoed = is_altered or signals["contradiction"] > max(signals["entailment"], 0)
        return likelihood * OVERSTATED if is_vetoed else likelihood

    def _ruling(self, case: Case, feature: Feature, reading: Reading, denial: Reading | None) -> Ruling:
        likelihood, status = self._likelihood(reading), NOT_FOUND
        if likelihood >= PASS_MARK:
            status = ENTAIL
        elif denial:
            status, reading, likelihood = CONTRADICTED, denial, min(likelihood, OVERSTATED)
        elif self._rules.partly.likelihood(reading) >= _PARTIAL_MARK and _shares_more_than_names(feature, reading):
            status = PARTIAL
        evidence = [
            case.note(feature, matches.source, number, float(matches.relevance[number]))
            for matches, number in reading.telling()
        ]
        return Ruling(feature=feature, status=status, evidence=evidence, likelihood=likelihood)


def _past_gate(leads: Sequence[Lead]) -> list[Lead]:
    return [each for each in leads if each.matches.top >= _GATE]


def _denies(reading: Reading) -> bool:
    return reading.signals["contradiction"] > _DENIES and reading.signals["relevance"] >= _GATE_TO_DENY


def _is_readable_whole(case: Case) -> bool:
    return not case.is_patent and len(case.claim.split()) <= _LONGEST_WHOLE


def _shares_more_than_names(feature: Feature, reading: Reading) -> bool:
    """To speak of the same company is not to support a part of what is said of it."""
    passage = " ".join(text for each in reading.excerpts for text in each.texts)
    if language_of(passage) != language_of(feature.reading):
        return True
    return bool((set(terms(feature.reading)) - names(feature.reading).keys()) & set(terms(passage)))
