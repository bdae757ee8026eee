"""Reading a passage for a text: what the models make of it, and what code can count."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Protocol

from citeproof_judgment.language import remarks
from citeproof_judgment.language.clauses import as_sentence
from citeproof_judgment.language.figures import conflict, find_figures, respell, unstated
from citeproof_judgment.language.terms import is_figure, language_of, names, shared_wording, terms
from citeproof_judgment.models import catalog
from citeproof_judgment.models.runtime import Floats, Inference
from citeproof_judgment.pipeline.attribution import other_subject, rival_figure
from citeproof_judgment.pipeline.search import COVER_WORDS, Matches

_MOST_NAMES, _MOST_FIGURES = 3, 2
_FULL_BEARING = 0.6
_NEARLY, _LEAST_ADDED = 0.8, 0.08


class Models(Protocol):
    async def infer(self, model: catalog.Model, premise: str, hypothesis: str) -> Inference: ...

    async def embed(self, texts: Sequence[str]) -> Floats: ...


@dataclass(frozen=True, kw_only=True)
class Panel:
    """The models that read a language, whose opinions are averaged."""

    name: str
    models: tuple[catalog.Model, ...]
    # The longest passage that they read well, in words.
    words: int
    # The longest text, in characters, that they are sure to read to its end.
    longest_text: int
    # How many sentences are tried one at a time.
    tries: int
    # They lose their way in joined sentences, so what one sentence alone shows is not taken back.
    prefers_one: bool

    @property
    def model_names(self) -> list[str]:
        return [f"{each.repository}@{each.revision[:12]}" for each in self.models]


ENGLISH = Panel(
    name="english", models=(catalog.ENGLISH,), words=COVER_WORDS, longest_text=900, tries=1, prefers_one=False
)
MULTILINGUAL = Panel(
    name="multilingual",
    models=(catalog.MULTILINGUAL, catalog.SECOND_OPINION),
    words=60,
    longest_text=400,
    tries=2,
    prefers_one=True,
)


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Sentences of one document."""

    matches: Matches
    numbers: Sequence[int]
    # What each is put through before it is read.
    tidy: Callable[[str], str] = str

    @property
    def texts(self) -> list[str]:
        return [self.tidy(self.matches.index.texts[each]) for each in sorted(self.numbers)]


@dataclass(frozen=True, slots=True)
class Reading:
    panel: Panel
    excerpts: Sequence[Excerpt]
    signals: dict[str, float]
    # That of the panel's first model.
    state: Floats
    # Why code distrusts what the models make of it, if it does.
    doubt: remarks.Remark | None
    # A sentence that gives another figure for the very thing that the text speaks of.
    rival: tuple[Matches, int] | None
    # Taken off the log-odds, for what the fitted rules do not see.
    odds_against: float = 0

    def telling(self) -> list[tuple[Matches, int]]:
        """The most relevant sentence, and those that add to it. The rest were only context."""
        places = [(each.matches, number) for each in self.excerpts for number in each.numbers]
        ranked = sorted(places, key=lambda place: -place[0].relevance[place[1]])
        top, held, kept = ranked[0][0].relevance[ranked[0][1]], set[str](), list[tuple[Matches, int]]()
        for matches, number in ranked:
            added = {term for term in matches.shares.keys() - held if number in matches.index.holders(term)}
            # Across languages no words are shared, and relevance is all there is to go by.
            is_near = not matches.words[number] and matches.relevance[number] >= _NEARLY * top
            adds_enough = sum(1 if is_figure(term) else matches.shares[term] for term in added) >= _LEAST_ADDED
            if not kept or is_near or adds_enough:
                kept.append((matches, number))
                held |= added
        return kept

    def or_stronger(self, entailment: float) -> "Reading":
        return replace(self, signals=self.signals | {"entailment": max(entailment, self.signals["entailment"])})


def panel_for(text: str, found: Sequence[Matches]) -> Panel:
    nearest = " ".join(each.index.texts[number] for each in found for number in each.best(3))
    return ENGLISH if language_of(text) == language_of(nearest) == "english" else MULTILINGUAL


async def read(text: str, excerpts: Sequence[Excerpt], panel: Panel, models: Models) -> Reading:
    premise = respell(" ".join(as_sentence(each) for excerpt in excerpts for each in excerpt.texts), text)
    opinions = [await models.infer(model, premise, text) for model in panel.models]
    signals = {
        "entailment": fmean(each.entailment for each in opinions),
        "contradiction": fmean(each.contradiction for each in opinions),
    }

    def checked() -> Reading:
        matches = excerpts[0].matches
        number = rival_figure(text, matches, excerpts[0].numbers) if len(excerpts) == 1 else None
        rival = None if number is None else (matches, number)
        counted = signals | _counted(text, excerpts)
        return Reading(panel, excerpts, counted, opinions[0].state, _doubt(text, excerpts, panel), rival)

    return await asyncio.to_thread(checked)


def _doubt(text: str, excerpts: Sequence[Excerpt], panel: Panel) -> remarks.Remark | None:
    if len(text) > panel.longest_text:
        return remarks.TOO_LONG
    # The English model tells subjects apart by itself.
    others = [] if panel is ENGLISH else [other_subject(text, each.matches, each.numbers) for each in excerpts]
    return remarks.OTHER_SUBJECT.of(others[0]) if others and all(others) else None


def _counted(text: str, excerpts: Sequence[Excerpt]) -> dict[str, float]:
    passage = "\n".join(each for excerpt in excerpts for each in excerpt.texts)
    nearest = max(excerpts, key=lambda each: each.matches.relevance[list(each.numbers)].max())
    best = max(nearest.numbers, key=lambda number: nearest.matches.relevance[number])
    held, unquoted = set(terms(passage)), unstated(text, find_figures(passage))
    relevance = float(nearest.matches.relevance[best])
    everywhere = [figure for each in excerpts for figure in each.matches.index.figures]
    return {
        "relevance": relevance,
        # Capped, since a sentence with one word changed is very like its source.
        "bearing": min(relevance, _FULL_BEARING),
        "meaning": max(float(each.matches.meaning[list(each.numbers)].max()) for each in excerpts),
        "wording": shared_wording(text, passage),
        "names_unquoted": min(len(names(text).keys() - held), _MOST_NAMES),
        "figure_unquoted": bool(unquoted),
        "figures_absent": min(len(unstated(text, everywhere)), _MOST_FIGURES) if unquoted else 0,
        "figure_replaced": bool(unquoted and conflict(text, nearest.tidy(nearest.matches.index.texts[best]))),
    }
