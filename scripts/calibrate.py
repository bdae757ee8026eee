"""Fit the local judge's rules to labelled rows, and report its cross-validated figures.

usage: python scripts/calibrate.py FILE... [--check FILE]... [--cache FILE] [--write]

Each line of a file is {"claim", "source", "label"}, the label being ENTAIL, PARTIAL, NOT_FOUND or CONTRADICTED. Every
figure comes from the whole pipeline, run with rules that were fitted without that row, its claim or its source.
"""

import argparse
import asyncio
import json
import random
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from citeproof._text import files
from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof_judgment.documents.files import read_text
from citeproof_judgment.local.calibration import FILE, Calibration, Rule
from citeproof_judgment.local.judge import LocalJudge
from citeproof_judgment.local.reading import ENGLISH, MULTILINGUAL, Reading
from citeproof_judgment.models.catalog import EMBEDDING, Model
from citeproof_judgment.models.runner import Runner
from citeproof_judgment.models.runtime import Floats, Inference
from citeproof_judgment.models.store import Store
from citeproof_judgment.pipeline.case import Case, Source, word
from citeproof_judgment.pipeline.index import Index
from citeproof_judgment.pipeline.steps import Pipeline

FOLDS = 5
_COUNTED = ("bearing", "meaning", "wording", "names_unquoted", "figures_absent", "figure_replaced")
# By panel: the signals of its rule, and how much the model's inner state may weigh beside one of them.
SIGNALS = {
    ENGLISH.name: (("entailment", "contradiction", *_COUNTED), 1.2),
    # Nothing here counts words, so that it holds across languages too.
    MULTILINGUAL.name: (("entailment", "figure_unquoted"), 0.0),
}
PARTLY = ("relevance", "entailment", "figure_unquoted")
# Whether each is quick, and the steps that it leaves out.
VARIANTS = {"deep": (False, ""), "without D": (False, "D"), "without E": (False, "E"), "quick": (True, "")}
_NEWTON_STEPS = 12


@dataclass
class Row:
    group: str
    claim: str
    label: str
    index: Index
    reading: Reading
    fold: int = -1


class CachedModels:
    """Every pass is kept, so that the variants and a second run cost little."""

    def __init__(self, runner: Runner, path: str) -> None:
        self._runner = runner
        self._kept = sqlite3.connect(path, isolation_level=None)
        self._kept.executescript(
            "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS passes (key PRIMARY KEY, floats)"
        )

    async def infer(self, model: Model, premise: str, hypothesis: str) -> Inference:
        key = json.dumps([model.revision, premise, hypothesis])
        if (floats := self._get(key)) is None:
            fresh = await self._runner.infer(model, premise, hypothesis)
            self._put(key, floats := np.array([fresh.entailment, fresh.contradiction, *fresh.state], dtype=np.float32))
        return Inference(float(floats[0]), float(floats[1]), floats[2:])

    async def embed(self, texts: Sequence[str]) -> Floats:
        keys = {text: json.dumps([EMBEDDING.revision, text]) for text in texts}
        if new := [text for text in keys if self._get(keys[text]) is None]:
            for text, vector in zip(new, await self._runner.embed(new), strict=True):
                self._put(keys[text], vector)
        return np.array([self._get(keys[text]) for text in texts], dtype=np.float32)

    def _get(self, key: str) -> Floats | None:
        found = self._kept.execute("SELECT floats FROM passes WHERE key = ?", (key,)).fetchone()
        return np.frombuffer(found[0], dtype=np.float32) if found else None

    def _put(self, key: str, floats: Floats) -> None:
        self._kept.execute("INSERT OR REPLACE INTO passes VALUES (?, ?)", (key, floats.tobytes()))


async def load(path: Path, models: CachedModels) -> list[Row]:
    unfitted = Calibration(supported={}, partly=Rule(bias=0, weights={}))
    judge, rows = LocalJudge(models, unfitted), []
    for line in filter(str.strip, files.read_text(path).split("\n")):
        given = json.loads(line)
        index = Index(read_text(given["source"]))
        case = Case(claim=given["claim"], sources=[Source("D1", index)])
        await Pipeline(case, judge).run(leave_out="CDE")
        case.is_searched_throughout = True
        rows.append(Row(path.stem, given["claim"], given["label"], index, await judge.read_whole(case)))
    return rows


def deal_folds(rows: Sequence[Row]) -> None:
    """Rows that share a claim or a source, however indirectly, get one fold."""
    parents: dict[str, str] = {}

    def root(text: str) -> str:
        while parents.setdefault(text, text) != text:
            text = parents[text]
        return text

    for row in rows:
        parents[root(row.claim)] = root(row.index.document.text)
    families = list(dict.fromkeys(root(row.claim) for row in rows))
    random.Random(0).shuffle(families)
    folds = {family: number % FOLDS for number, family in enumerate(families)}
    for row in rows:
        row.fold = folds[root(row.claim)]


def fit(rows: Sequence[Row], is_true: Callable[[Row], bool], names: Sequence[str], state_scale: float = 0) -> Rule:
    """Ridge logistic regression, in which each class of each file weighs the same."""
    truths = np.array([is_true(row) for row in rows])
    sizes = Counter((row.group, is_true(row)) for row in rows)
    weights = np.array([len(rows) / len(sizes) / sizes[row.group, is_true(row)] for row in rows])
    raw = np.array(
        [[*(row.reading.signals[name] for name in names), *(row.reading.state if state_scale else ())] for row in rows]
    )
    means, scales = raw.mean(axis=0), 1 / np.maximum(raw.std(axis=0), 1e-3)
    scales[len(names) :] *= state_scale / np.sqrt(max(raw.shape[1] - len(names), 1))
    inputs = np.column_stack([(raw - means) * scales, np.ones(len(rows))])
    ridge, fitted = np.diag([*[1.0] * raw.shape[1], 1e-6]), np.zeros(inputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        likely = (1 + np.tanh(inputs @ fitted / 2)) / 2
        curvature = (inputs.T * (weights * likely * (1 - likely))) @ inputs + ridge
        fitted -= np.linalg.solve(curvature, inputs.T @ (weights * (likely - truths)) + ridge @ fitted)
    plain = (fitted[:-1] * scales).round(5)
    return Rule(
        bias=round(float(fitted[-1] - plain @ means), 5),
        weights=dict(zip(names, plain.tolist(), strict=False)),
        state_weights=plain[len(names) :].tolist(),
    )


def calibrate(rows: Sequence[Row]) -> Calibration:
    # A file's few rows in another language would otherwise weigh as much as a whole file.
    panels = {
        group: Counter(row.reading.panel.name for row in rows if row.group == group)
        for group in {row.group for row in rows}
    }
    usual = [row for row in rows if row.reading.panel.name == panels[row.group].most_common(1)[0][0]]
    graded = {row.group for row in rows if row.label == "PARTIAL"}
    unsupported = [row for row in usual if row.group in graded and row.label in ("PARTIAL", "NOT_FOUND")]
    rules = Calibration(supported={}, partly=fit(unsupported, lambda row: row.label == "PARTIAL", PARTLY))
    for panel, (names, state_scale) in SIGNALS.items():
        own = [row for row in usual if row.reading.panel.name == panel]
        rules.supported[panel] = fit(own, lambda row: row.label == "ENTAIL", names, state_scale)
    return rules


async def judged(row: Row, judge: LocalJudge, variant: str) -> Case:
    case, (quick, leave_out) = Case(claim=row.claim, sources=[Source("D1", row.index)]), VARIANTS[variant]
    await Pipeline(case, judge).run(quick=quick, leave_out=leave_out)
    return case


def report(title: str, rows: Sequence[Row], cases: Sequence[Case]) -> None:
    yes, no = (
        [case for row, case in zip(rows, cases, strict=True) if (row.label == "ENTAIL") == each]
        for each in (True, False)
    )
    passed, wrongly = (fmean(case.verdict == pb.VERDICT_ENTAIL for case in each) for each in (yes, no))
    high, low = (np.array([case.score for case in each]) for each in (yes, no))
    auroc = np.mean((high[:, None] > low) + (high[:, None] == low) / 2)
    figures = f"balanced accuracy {(passed + 1 - wrongly) / 2:.3f}, supported and passed {passed:.3f}"
    print(f"{title}: {figures}, unsupported but passed {wrongly:.3f}, AUROC {auroc:.3f}", flush=True)
    if not title.endswith("deep"):
        return
    for label in sorted({row.label for row in rows}):
        verdicts = Counter(word(case.verdict) for row, case in zip(rows, cases, strict=True) if row.label == label)
        print(f"    labelled {label}, judged {dict(verdicts.most_common())}")
    for band in range(5):
        shares = [float(np.mean(np.minimum(each * 5, 4).astype(int) == band)) for each in (high, low)]
        if sum(shares):
            supported = f"{shares[0] / sum(shares):.2f} supported"
            print(
                f"    score {band / 5:.1f} to {(band + 1) / 5:.1f}: {sum(shares) / 2:.2f} of an even mix, {supported}"
            )


async def main(arguments: argparse.Namespace) -> None:
    runner = Runner(Store())
    models = CachedModels(runner, arguments.cache)
    rows = [row for path in arguments.files for row in await load(path, models)]
    deal_folds(rows)
    rules = calibrate(rows)
    if arguments.write:
        FILE.write_text(rules.model_dump_json() + "\n")
    judges = {fold: LocalJudge(models, calibrate([row for row in rows if row.fold != fold])) for fold in range(FOLDS)}
    judges[-1] = LocalJudge(models, rules)
    for variant in arguments.variant or VARIANTS:
        for path in [*arguments.files, *arguments.check]:
            own = [row for row in rows if row.group == path.stem] or await load(path, models)
            report(f"{path.stem}, {variant}", own, [await judged(row, judges[row.fold], variant) for row in own])
    runner.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="rows to fit to, in both panels' languages")
    parser.add_argument("--check", action="append", default=[], type=Path, metavar="FILE", help="rows only to score")
    parser.add_argument("--variant", action="append", choices=VARIANTS, help="default: all")
    parser.add_argument("--cache", default=":memory:", metavar="FILE", help="keeps the models' passes between runs")
    parser.add_argument("--write", action="store_true", help="replace the rules that the judge ships with")
    asyncio.run(main(parser.parse_args()))
