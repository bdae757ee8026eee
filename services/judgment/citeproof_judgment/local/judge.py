"""The local judge's part in each step, for statements."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof_judgment.language import remarks
from citeproof_judgment.language.terms import language_of
from citeproof_judgment.local.calibration import Calibration
from citeproof_judgment.local.reading import ENGLISH, MULTILINGUAL, Excerpt, Models, Panel, Reading, panel_for, read
from citeproof_judgment.local.verdicts import GATE, PASS_MARK, Verdicts, bears_on, denies
from citeproof_judgment.pipeline.case import CONTRADICTED, ENTAIL, PARTIAL, Case, Feature, Ruling, Source
from citeproof_judgment.pipeline.judge import Lead
from citeproof_judgment.pipeline.search import Matches, match

_SENTENCES_TRIED_FOR_DENIAL = 3
_MOST_READ_TOGETHER = 3


class LocalJudge:
    kind = pb.JUDGE_LOCAL

    def __init__(self, models: Models, calibration: Calibration | None = None) -> None:
        self._models = models
        self._verdicts = Verdicts(calibration or Calibration.load())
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
            denial = reading if denies(lead.feature, reading, alone=True) else None
            case.rulings.append(self._verdicts.rule(case, lead.feature, reading, denial))

    async def decide_again(self, case: Case, leads: Sequence[Lead]) -> None:
        """Several sentences together: from one document, then from several, then for the claim as a whole."""
        relevant = _past_gate(leads)
        for lead in relevant:
            case.withdraw(lead.feature, lead.source)
            case.rulings.append(await self._rule_together(case, lead.feature, [lead.matches]))
        for feature in case.short():
            found = sorted((each.matches for each in relevant if each.feature == feature), key=lambda each: -each.top)
            if len(found) > 1 and case.status(feature) != CONTRADICTED:
                joint = await self._rule_together(case, feature, found[:_MOST_READ_TOGETHER])
                case.rulings += [joint] if joint.status == ENTAIL else []
        if len(case.features) > 1 and case.verdict == PARTIAL and _is_readable_whole(case):
            await self._repair_from_whole(case)

    async def _repair_from_whole(self, case: Case) -> None:
        """A clause that was cut from its sentence may have lost what "it" was."""
        whole = await self.read_whole(case)
        likelihood = self._verdicts.likelihood(whole)
        for feature in case.short() if likelihood >= PASS_MARK else ():
            words = whole.panel.words
            own = replace(
                whole,
                excerpts=[await self._excerpt(case, feature.reading, each.matches, words) for each in whole.excerpts],
            )
            # The rest of the claim must not carry a part that nothing bears on.
            if max(each.matches.top for each in own.excerpts) >= GATE and bears_on(feature, own):
                case.rulings.append(self._verdicts.rule(case, feature, own))
        if (likelihood >= PASS_MARK) == (case.verdict == ENTAIL):
            case.likelihood = likelihood

    async def review(self, case: Case) -> str:
        """What holds of each part alone may not hold of the whole, or in its context."""
        if case.verdict != ENTAIL or not _is_readable_whole(case):
            return ""
        case.likelihood = self._verdicts.likelihood(await self.read_whole(case))
        if case.likelihood < PASS_MARK:
            weakest = min(case.features, key=lambda each: case.passed(each)[0].likelihood)
            for ruling in case.passed(weakest):
                if ruling.status == ENTAIL:
                    case.lower(ruling, remarks.SAYS_MORE, case.likelihood)
        return f"Read the whole claim in context: {case.likelihood:.2f}."

    async def decide_at_once(self, case: Case, leads: Sequence[Lead]) -> None:
        for lead in _past_gate(leads):
            reading = await self._read_together(case, lead.feature.reading, [lead.matches])
            denial = reading if denies(lead.feature, reading) else None
            case.rulings.append(self._verdicts.rule(case, lead.feature, reading, denial))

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
        case.models.update(dict.fromkeys(panel.model_names))
        return await read(text, excerpts, panel, self._models)

    async def _read_alone(self, case: Case, text: str, matches: Matches) -> Reading:
        panel = panel_for(text, [matches])
        first, *others = matches.best(panel.tries)
        numbers = [first, *(each for each in others if matches.relevance[each] >= max(GATE, 0.8 * matches.top))]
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
        is_denied = len(found) == 1 and denies(feature, reading)
        denial = await self._denial(case, feature, reading) if is_denied else None
        if reading.panel.prefers_one:
            alone = await self._read_alone(case, feature.reading, found[0])
            denial = denial or (alone if denies(feature, alone, alone=True) else None)
            reading = max(reading, alone, key=self._verdicts.likelihood)
        return self._verdicts.rule(case, feature, reading, denial)

    async def _denial(self, case: Case, feature: Feature, together: Reading) -> Reading | None:
        """An accusation needs one sentence that a reader can be shown."""
        for matches, number in together.telling()[:_SENTENCES_TRIED_FOR_DENIAL]:
            alone = await self._read(case, feature.reading, [Excerpt(matches, [number])], together.panel)
            if alone.signals["contradiction"] > 0 and alone.signals["relevance"] >= GATE and bears_on(feature, alone):
                return alone
        return None


def _past_gate(leads: Sequence[Lead]) -> list[Lead]:
    return [each for each in leads if each.matches.top >= GATE]


def _is_readable_whole(case: Case) -> bool:
    """A longer claim can't be read in one pass beside all its evidence."""
    panel = ENGLISH if language_of(case.claim) == "english" else MULTILINGUAL
    return len(case.claim) <= panel.longest_text * 2 / 3
