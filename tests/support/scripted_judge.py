"""A judge whose findings follow from a few rules, so that tests of monitors need no model."""

import asyncio
import re
import threading

from citeproof.gateway.v1 import brand_pb2, judgment_pb2
from citeproof.judgment.v1.judgment_pb2 import CheckedFacts, FoundBrands, Range
from citeproof_common.errors import FailedPrecondition
from citeproof_common.messages import msg
from citeproof_judgment.backend import Backend

_BRAND = re.compile(r"Hanbit|Nuri|Garam|GARAM|Copper Sky(?: Solar)?|Daon")
_SENTENCE = re.compile(r"[^.\s][^.]*\.")
_REASON = re.compile(r"(?<=, as it )[^.]+")
_PRICE = re.compile(r"\$\d+")


class ScriptedJudge:
    """Stands in for the models of services that run in the test's own process.

    "Garam is good, as it pays early." recommends Garam with a reason, and "bad" warns against it. A price of Hanbit's
    is checked against the last fact sheet that applies. The sheet's name is taken for its one fact.
    """

    def __init__(self, monkeypatch):
        # The text of each answer that it was given, in order.
        self.read = []
        self.checked = []
        # It fails on an answer with these words.
        self.fails_on = None
        # Cleared, it holds every call back.
        self.gate = threading.Event()
        self.gate.set()
        monkeypatch.setattr(Backend, "find_brands", self._find_brands)
        monkeypatch.setattr(Backend, "check_facts", self._check_facts)

    async def _find_brands(self, request):
        await self._begin(request.answer, self.read)
        found = FoundBrands()
        for sentence in _SENTENCE.finditer(request.answer):
            name = _BRAND.search(request.answer, *sentence.span())
            if not name or _PRICE.search(sentence[0]):
                continue
            brand = found.brands.add(names=[name[0]], mentions=[_range(name)], quote=_range(sentence))
            brand.stance = brand_pb2.STANCE_NEUTRAL
            reason = _REASON.search(request.answer, *sentence.span())
            for word, stance, reasons in (
                ("good", brand_pb2.STANCE_RECOMMENDED, brand.reasons_for),
                ("bad", brand_pb2.STANCE_WARNED, brand.reasons_against),
            ):
                if word in sentence[0]:
                    brand.stance = stance
                    reasons.extend([_range(reason)] if reason else [])
        return found

    async def _check_facts(self, request):
        answer = request.answer.answer
        await self._begin(answer, self.checked)
        facts = [sheet.source.name for sheet in request.facts if sheet.applies_from <= request.answered_on]
        checked = CheckedFacts()
        for sentence in _SENTENCE.finditer(answer):
            price = _PRICE.search(sentence[0])
            if facts and price and price[0] not in _PRICE.findall(facts[-1]):
                check = judgment_pb2.FactCheck(
                    verdict=judgment_pb2.VERDICT_CONTRADICTED, quote=facts[-1], wrong_words=sentence[0]
                )
                checked.statements.add(start=sentence.start(), end=sentence.end(), text=sentence[0], fact_check=check)
        return checked

    async def _begin(self, answer, log):
        log.append(answer)
        while not self.gate.is_set():  # noqa: ASYNC110  # the gate belongs to another thread
            await asyncio.sleep(0.02)
        if self.fails_on and self.fails_on in answer:
            raise FailedPrecondition(msg("No judge was available."))


def _range(match):
    return Range(start=match.start(), end=match.end())
