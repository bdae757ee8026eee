"""The example monitor's made-up answers, and what a judge would find in them. No model is run."""

import json
import random
from dataclasses import dataclass
from typing import Any

from citeproof.gateway.v1 import brand_pb2, judgment_pb2
from citeproof.judgment.v1.judgment_pb2 import CheckedFacts, FoundBrand, FoundBrands, Range

# The contents of example_stories/common.toml and of one language's file, which explain each entry.
Story = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class _Sentence:
    text: str
    # The page that it cites, if any.
    url: str = ""
    # The brand that it names, with its stance toward that brand and the words that give the reason.
    brand: str = ""
    stance: brand_pb2.Stance.ValueType = brand_pb2.STANCE_UNSPECIFIED
    reason: str = ""
    # The story's entry, if the sentence is a wrong fact.
    wrong_fact: dict[str, Any] | None = None


class MadeUpAnswer:
    """One engine's answer to a query on one day. The same arguments give the same answer every time."""

    def __init__(self, story: Story, query: str, engine: str, day: int, sample: int) -> None:
        self._story = story
        self._query = query
        self._engine = engine
        self._day = day
        self._index = [entry["text"] for entry in story["queries"]].index(query)
        self._urls = [f"https://{brand['domain']}/guide/{self._index + 1}" for brand in story["brands"]]
        # The first decides who is named and cited, and the second what is said of them.
        self._chance = random.Random(f"{day} {query} {sample} {engine}")
        self._wording = random.Random(f"wording {day} {query} {sample} {engine}")
        self._sentences = self._make_sentences()
        self._text = " ".join(sentence.text for sentence in self._sentences)
        # In the shape of OpenAI's Responses API.
        self.reply = self._make_reply()

    def found_brands(self) -> FoundBrands:
        found = FoundBrands()
        for sentence in self._sentences:
            if not sentence.brand:
                continue
            brand = FoundBrand(
                names=[sentence.brand],
                mentions=[self._range_of(sentence, sentence.brand)],
                stance=sentence.stance,
                quote=self._range_of(sentence, sentence.text),
            )
            if sentence.reason:
                is_for = sentence.stance == brand_pb2.STANCE_RECOMMENDED
                reasons = brand.reasons_for if is_for else brand.reasons_against
                reasons.append(self._range_of(sentence, sentence.reason))
            found.brands.append(brand)
        return found

    def checked_facts(self) -> CheckedFacts:
        own_name = self._story["brands"][0]["name"]
        cited = list(dict.fromkeys(sentence.url for sentence in self._sentences if sentence.url))
        checked = CheckedFacts()
        for sentence in self._sentences:
            if sentence.brand != own_name and not sentence.wrong_fact:
                continue
            place = self._range_of(sentence, sentence.text)
            checked.statements.add(
                start=place.start,
                end=place.end,
                text=sentence.text,
                words=sentence.text,
                subject=own_name if sentence.wrong_fact else "",
                citation_positions=[cited.index(sentence.url) + 1] if sentence.url else [],
                fact_check=self._fact_check(sentence),
            )
        return checked

    def _make_sentences(self) -> list[_Sentence]:
        story = self._story
        sentences = []
        for index, url in self._listed_brands():
            sentences.append([self._remark(story["brands"][index]["name"], index, url)])
            if index == 0:
                sentences[-1] += self._wrong_facts(is_cited=bool(url))
        progress = self._day / story["days"]
        for number, (first_chance, last_chance) in enumerate(story["unlisted_chances"]):
            if self._wording.random() < first_chance + (last_chance - first_chance) * progress:
                name = self._wording.choice(story["unlisted_brands"][number])
                remark = self._remark(name, len(story["brands"]) + number, url="")
                sentences.insert(self._wording.randint(0, len(sentences)), [remark])
        last = _Sentence(text=story["last_sentence"], url=self._chance.choice(story["other_sources"]))
        return [*(sentence for of_brand in sentences for sentence in of_brand), last]

    def _listed_brands(self) -> list[tuple[int, str]]:
        """Return the index of each listed brand that the answer names, with the URL that it cites for it."""
        story = self._story
        own_chance = story["queries"][self._index]["chance"]
        if own_chance and self._day == story["days"]:
            own_chance += story["last_day_gain"]
        chances = [own_chance, *story["rival_chances"]]
        named = [(index, url) for index, url in enumerate(self._urls) if self._chance.random() < chances[index]]
        if (0, self._urls[0]) not in named and self._chance.random() < own_chance / 2:
            named.append((0, ""))  # the user is named, but not cited
        self._chance.shuffle(named)
        return named

    def _remark(self, name: str, index: int, url: str) -> _Sentence:
        """Return a sentence about a brand. `index` counts the listed brands, and then the unlisted ones."""
        stances = [brand_pb2.STANCE_RECOMMENDED, brand_pb2.STANCE_NEUTRAL, brand_pb2.STANCE_WARNED]
        [stance] = self._wording.choices(stances, self._story["stance_chances"][index])
        if stance == brand_pb2.STANCE_NEUTRAL:
            return _Sentence(text=self._story["neutral"].format(brand=name), url=url, brand=name, stance=stance)
        side = "for" if stance == brand_pb2.STANCE_RECOMMENDED else "against"
        reason = self._wording.choice(self._story["reasons"][index][side])
        text = self._story[side].format(brand=name, reason=reason)
        return _Sentence(text=text, url=url, brand=name, stance=stance, reason=reason)

    def _wrong_facts(self, *, is_cited: bool) -> list[_Sentence]:
        """Return the wrong facts that follow the sentence about the user. They never change whether it is cited."""
        sentences = []
        for plot, words in zip(self._story["wrong_fact_plots"], self._story["wrong_facts"], strict=True):
            is_current = plot["first_day"] <= self._day <= plot["last_day"] and self._engine in plot["engines"]
            if is_current and is_cited and self._wording.random() < plot["chance"]:
                url = self._urls[0] if plot["origin"] == "ORIGIN_ENGINE" else words.get("url", "")
                sentences.append(_Sentence(text=self._wording.choice(words["said"]), url=url, wrong_fact=plot | words))
        return sentences

    def _fact_check(self, sentence: _Sentence) -> judgment_pb2.FactCheck:
        wrong = sentence.wrong_fact
        if wrong is None:
            return judgment_pb2.FactCheck(verdict=judgment_pb2.VERDICT_NOT_FOUND)
        check = judgment_pb2.FactCheck(
            verdict=judgment_pb2.VERDICT_CONTRADICTED,
            wrong_words=sentence.text,
            quote=self._story["facts"][wrong["fact"]],
            document=self._story["facts_name"],
            position=f"line {wrong['fact'] + 1}",
            origin=judgment_pb2.Origin.Value(wrong["origin"]),
        )
        if "page_says" in wrong:
            check.pages.add(url=sentence.url, quote=wrong["page_says"])
        return check

    def _make_reply(self) -> str:
        story = self._story
        citations = []
        for sentence in self._sentences:
            if sentence.url:
                place = self._range_of(sentence, sentence.text)
                span = {"start_index": place.start, "end_index": place.end}
                citations.append({"type": "url_citation", "url": sentence.url, **span})
        is_retrieved = self._chance.random() < 0.5 and self._index in story["retrieved_queries"]
        sources = [{"type": "url", "url": self._urls[0]}] if is_retrieved else []
        searched = self._chance.choice([self._query, story["search"].format(query=self._query)])
        search = {"type": "search", "query": searched, "sources": sources}
        output = [
            {"type": "web_search_call", "status": "completed", "action": search},
            {"type": "message", "content": [{"type": "output_text", "text": self._text, "annotations": citations}]},
        ]
        has_new_model = self._engine == story["new_model_engine"] and self._day >= story["new_model_day"]
        return json.dumps({"model": "made-up-2" if has_new_model else "made-up-1", "output": output})

    def _range_of(self, sentence: _Sentence, words: str) -> Range:
        """Return where some words of a sentence stand in the answer."""
        start = self._text.index(sentence.text) + sentence.text.index(words)
        return Range(start=start, end=start + len(words))
