"""Refit the brand finder's weights, and print its cross-validated figures.

    PYTHONPATH=. python scripts/fit_brands.py [--cache FOLDER] [--mistakes]

It reads the development and training cases and the remarks in benchmarks/brand_cases, and never the held-out cases.
"""

import argparse
import asyncio
import hashlib
import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.brand_scoring import FOLDER, LANGUAGES, Case, Scores, load_cases
from citeproof.gateway.v1.brand_pb2 import Stance
from citeproof_judgment.brands import selection, stance
from citeproof_judgment.brands.brand import Brand, listed_brands
from citeproof_judgment.brands.by_model import LocalFinder
from citeproof_judgment.brands.grouping import group_names
from citeproof_judgment.brands.layout import Layout, Span
from citeproof_judgment.brands.mentions import add_mentions, occurrences
from citeproof_judgment.brands.names import find_names
from citeproof_judgment.brands.tagging import Read, Tag, word_vectors
from citeproof_judgment.brands.tones import OTHER, SUBJECT, Tone, tone_vector
from citeproof_judgment.brands.weights import FILE, Regression, Weights
from citeproof_judgment.models.runner import ModelRunner
from citeproof_judgment.models.runtime import Floats
from citeproof_judgment.models.store import ModelStore
from fit_regression import fit

_PARTS = ("development", "training")
_FOLDS = 5
_WORD_RIDGE = 80
_ANSWER_RIDGE = 300
_TONE_RIDGE = 100
_BRAND_RIDGE = 10
_STANCE_RIDGE = 20
_FITTING_TONES = {
    Stance.STANCE_RECOMMENDED: (Tone.RECOMMENDS, Tone.PRAISES),
    Stance.STANCE_NEUTRAL: (Tone.DESCRIBES,),
    Stance.STANCE_WARNED: (Tone.CRITICISES, Tone.WARNS),
    Stance.STANCE_UNKNOWN: (Tone.KNOWS_NOTHING,),
}
# Rows of inputs, each with the classes that are right for it.
Rows = list[tuple[Floats, list[int]]]


@dataclass(frozen=True)
class LabelledBrand:
    stances: list[Stance.ValueType]
    evidence: stance.Evidence
    # The tone vector of each of the evidence's texts.
    vectors: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Example:
    case: Case
    part: str
    layout: Layout
    # One for each word.
    vectors: Floats
    brands: list[LabelledBrand]


@dataclass(frozen=True, kw_only=True)
class Readers:
    """The regressions that read the model's vectors."""

    words: Regression
    answers: Regression
    tones: Regression


def cached_reader(folder: Path) -> Read:
    """Return `ModelRunner.read`, with its results kept in a folder."""
    models = ModelRunner(ModelStore(), threads=1)
    folder.mkdir(parents=True, exist_ok=True)

    async def read(first: Sequence[str], second: Sequence[str]) -> Floats:
        path = folder / f"{hashlib.sha256(repr((first, second)).encode()).hexdigest()}.npy"
        if not path.exists():
            np.save(path, await models.read(first, second))
        return np.asarray(np.load(path))

    return read


def fit_rows(rows: Rows, classes: int, ridge: float) -> Regression:
    return fit(np.array([inputs for inputs, _ in rows]), [right for _, right in rows], classes, ridge)


def rows_without(left_out: Sequence[Example], rows: Mapping[Example, Rows]) -> Rows:
    return [row for example in rows if example not in left_out for row in rows[example]]


def word_rows(example: Example) -> Rows:
    """Tag each word by the labelled names. A brand's shortest names are BRAND, and what longer ones add is PRODUCT."""
    layout, case = example.layout, example.case

    def places(names: Sequence[str]) -> list[Span]:
        return [span for name in names for span in occurrences(layout, name)]

    names = [name for label in case.labels for name in label.names]
    heads = places(
        [name for name in names if not any(name != other and f" {other} " in f" {name} " for other in names)]
    )
    wholes = places(names)
    optional = places(case.optional)
    rows: Rows = []
    for word, vector in zip(layout.words, example.vectors, strict=True):
        if any(map(word.overlaps, heads)):
            rows.append((vector, [Tag.BRAND]))
        elif around := [whole for whole in wholes if word.overlaps(whole)]:
            follows_head = any(head.start < word.start and around[0].holds(head) for head in heads)
            rows.append((vector, [Tag.PRODUCT if follows_head else Tag.BRAND]))
        elif not any(map(word.overlaps, optional)):
            rows.append((vector, [Tag.OUTSIDE]))
    return rows


def brand_rows(example: Example, readers: Readers) -> Rows:
    """Label each candidate by whether it overlaps a labelled brand. `readers` must not be fitted on the example."""
    layout, case = example.layout, example.case
    reading = selection.Reading.of(layout, example.vectors, readers.words, readers.answers)
    candidates = group_names(layout, find_names(layout, reading.tags), listed_brands(case.request()))
    labelled = [span for label in case.labels for name in label.names for span in occurrences(layout, name)]
    rows: Rows = []
    for brand, signals in zip(candidates, selection.signals(layout, case.query, reading, candidates), strict=True):
        if not case.is_optional(brand.names[0]):
            rows.append((signals, [int(any(map(brand.mentions[0].overlaps, labelled)))]))
    return rows


async def tone_rows(read: Read) -> Rows:
    """Read the remarks, in which X is the brand in question and Y is another."""
    rows: Rows = []
    for language in LANGUAGES:
        remarks = json.loads((FOLDER / f"{language}-remarks.json").read_bytes())
        for tone in Tone:
            for remark in remarks[tone.name.lower()]:
                text = re.sub(r"\b[XY](?![A-Za-z])", lambda name: SUBJECT if name[0] == "X" else OTHER, remark)
                rows.append((await tone_vector(text, read), [tone]))
    return rows


async def read_brands(case: Case, layout: Layout, read: Read) -> list[LabelledBrand]:
    labels = {Brand(label.names): label for label in case.labels}
    add_mentions(layout, list(labels))
    brands = []
    for brand, evidence in stance.gather_evidence(layout, case.query, list(labels)).items():
        vectors = {text: await tone_vector(text, read) for text in evidence.texts}
        stances = [Stance.Value(f"STANCE_{name}") for name in labels[brand].stances]
        brands.append(LabelledBrand(stances, evidence, vectors))
    return brands


def passage_rows(example: Example) -> Rows:
    """Label all that is said of a brand with the tones that fit its stance."""
    return [
        (brand.vectors[brand.evidence.passage], [tone for right in brand.stances for tone in _FITTING_TONES[right]])
        for brand in example.brands
    ]


def frame_rows(example: Example) -> Rows:
    """Label the headings and lead-ins above brands that are recommended or neutral as saying nothing against them."""
    vectors = {
        text: brand.vectors[text]
        for brand in example.brands
        if set(brand.stances) <= {Stance.STANCE_RECOMMENDED, Stance.STANCE_NEUTRAL}
        for text in brand.evidence.frames.values()
    }
    return [(vector, [Tone.RECOMMENDS, Tone.PRAISES, Tone.DESCRIBES]) for vector in vectors.values()]


def stance_rows(example: Example, tones: Regression) -> Rows:
    """Label each brand's signals with its stance. `tones` must not be fitted on the example."""
    rows: Rows = []
    for brand in example.brands:
        by_text = {text: tones.probabilities(vector) for text, vector in brand.vectors.items()}
        rows.append((stance.signals(brand.evidence, by_text), list(map(stance.STANCES.index, brand.stances))))
    return rows


async def read_examples(read: Read) -> list[Example]:
    examples = []
    for part in _PARTS:
        for language in LANGUAGES:
            for case in load_cases(language, part):
                layout = Layout(case.answer)
                vectors = await word_vectors(layout, case.query, read)
                examples.append(Example(case, part, layout, vectors, await read_brands(case, layout, read)))
    return examples


async def refit(read: Read, *, show_mistakes: bool) -> Weights:
    """Fit the regressions on vectors, and then those that read their results on answers that they have not seen."""
    examples = await read_examples(read)
    remarks = await tone_rows(read)
    folds = [examples[first::_FOLDS] for first in range(_FOLDS)]
    for_words = {example: word_rows(example) for example in examples}
    for_tones = {example: passage_rows(example) + frame_rows(example) for example in examples}
    for_answers = {example: [(example.vectors.mean(axis=0), [int(bool(example.brands))])] for example in examples}

    def fit_readers(left_out: Sequence[Example]) -> Readers:
        return Readers(
            words=fit_rows(rows_without(left_out, for_words), len(Tag), _WORD_RIDGE),
            answers=fit_rows(rows_without(left_out, for_answers), 2, _ANSWER_RIDGE),
            tones=fit_rows(remarks + rows_without(left_out, for_tones), len(Tone), _TONE_RIDGE),
        )

    fitted = [(fold, fit_readers(fold)) for fold in folds]
    for_brands = {example: brand_rows(example, readers) for fold, readers in fitted for example in fold}
    for_stances = {example: stance_rows(example, readers.tones) for fold, readers in fitted for example in fold}

    def fit_weights(left_out: Sequence[Example], readers: Readers) -> Weights:
        brands = fit_rows(rows_without(left_out, for_brands), 2, _BRAND_RIDGE)
        stances = fit_rows(rows_without(left_out, for_stances), len(stance.STANCES), _STANCE_RIDGE)
        return Weights(
            words=readers.words, answers=readers.answers, brands=brands, tones=readers.tones, stances=stances
        )

    scores = {(part, language): Scores() for part in _PARTS for language in LANGUAGES}
    for fold, readers in fitted:
        weights = fit_weights(fold, readers)
        for example in fold:
            case = example.case
            brands = await LocalFinder(example.layout, case.query, read, weights).find(listed_brands(case.request()))
            scores[example.part, case.id[:2]].add(case, [brand.as_proto() for brand in brands])
    for (part, language), score in scores.items():
        print(f"{language}-{part}, cross-validated: {score}")
        if show_mistakes:
            print("".join(f"  {mistake}\n" for mistake in sorted(score.mistakes)), end="")
    return fit_weights([], fit_readers([]))


def main() -> None:
    parser = argparse.ArgumentParser(description="Refit the brand finder's weights.")
    parser.add_argument("--cache", type=Path, help="keep the model's passes in this folder, for the next run")
    parser.add_argument("--mistakes", action="store_true", help="list the mistakes that cross-validation finds")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        read = cached_reader(arguments.cache or Path(scratch))
        weights = asyncio.run(refit(read, show_mistakes=arguments.mistakes))
    FILE.write_text(weights.model_dump_json() + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
