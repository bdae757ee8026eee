"""The model-labelled brand cases, and how found brands are scored against them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from citeproof.gateway.v1.brand_pb2 import Stance
from citeproof.judgment.v1 import judgment_pb2 as pb
from citeproof_common.text.markup import parse

FOLDER = Path(__file__).with_name("brand_cases")
LANGUAGES = ("en", "ko")


@dataclass(frozen=True, kw_only=True)
class Label:
    """One brand of a case. Any of its names is right, and any of its stances."""

    names: list[str]
    stances: list[str]


@dataclass(frozen=True, kw_only=True, eq=False)
class Case:
    id: str
    query: str
    answer: str
    # The user's brand and its rivals.
    listed: list[str]
    labels: list[Label]
    # Names that count neither way.
    optional: list[str]

    def request(self) -> pb.FindBrandsRequest:
        """Return the request that the gateway would make."""
        prose = parse(self.answer).prose()
        request = pb.FindBrandsRequest(answer=self.answer, question=self.query)
        for name in self.listed:
            places = re.finditer(rf"(?<![^\W_]){re.escape(name)}(?![A-Za-z\d])", prose)
            request.listed.add(names=[name], mentions=[pb.Range(start=at.start(), end=at.end()) for at in places])
        return request

    def label_of(self, name: str) -> Label | None:
        return next((label for label in self.labels if _has(label.names, name)), None)

    def is_listed(self, label: Label) -> bool:
        return any(_has(label.names, name) for name in self.listed)

    def is_optional(self, name: str) -> bool:
        return _has(self.optional, name)


def load_cases(language: str, part: str) -> list[Case]:
    lines = (FOLDER / f"{language}-{part}.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        Case(
            id=row["id"],
            query=row["query"],
            answer=row["answer"],
            listed=[name for name in (row["myBrand"], *row["competitors"]) if name],
            labels=[Label(names=brand["names"], stances=brand["stances"]) for brand in row["brands"]],
            optional=row["optional"],
        )
        for row in map(json.loads, lines)
    ]


def _has(names: Iterable[str], name: str) -> bool:
    return name.casefold() in map(str.casefold, names)


class Scores:
    """Precision and recall count unlisted brands. A second row for one brand is an error."""

    def __init__(self) -> None:
        self._marks: defaultdict[str, list[bool]] = defaultdict(list)
        self.mistakes: list[str] = []

    def add(self, case: Case, brands: Sequence[pb.FoundBrand]) -> None:
        stance_by_name: dict[str, str] = {}
        for brand in brands:
            name = brand.names[0]
            label = case.label_of(name)
            if label and label.names[0] not in stance_by_name:
                stance_by_name[label.names[0]] = Stance.Name(brand.stance).removeprefix("STANCE_")
                if not case.is_listed(label):
                    self._marks["precision"].append(True)
            elif not case.is_optional(name) and not _has(case.listed, name):
                self._mark("precision", False, f"{case.id}: {name}")

        for label in case.labels:
            stance = stance_by_name.get(label.names[0])
            about = f"{case.id}: {label.names[0]}"
            if not case.is_listed(label):
                self._mark("recall", stance is not None, about)
            if stance:
                self._mark("stance accuracy", stance in label.stances, f"{about} is {label.stances[0]}, not {stance}")
            if label.stances == ["WARNED"]:
                self._marks["warned but recommended"].append(stance == "RECOMMENDED")

    def _mark(self, figure: str, is_right: bool, about: str) -> None:
        self._marks[figure].append(is_right)
        if not is_right:
            self.mistakes.append(f"{figure}: {about}")

    def __str__(self) -> str:
        figures = sorted(self._marks.items())
        return ", ".join(f"{figure} {fmean(marks):.2f} ({sum(marks)}/{len(marks)})" for figure, marks in figures)
