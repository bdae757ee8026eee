"""Measure the local fact check on made-up, model-labelled cases.

    python -m benchmarks.fact_accuracy [development|held-out] [--misses]

The rules were chosen on the development cases, so only the held-out ones give a fair figure.
"""

import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from citeproof import AnalyzeRequest, Client, Competitor, Document, SuppliedAnswer
from citeproof.gateway.v1.judgment_pb2 import Statement, Verdict
from citeproof_app.launch.embedded import embedded

CASES = Path(__file__).with_name("fact_cases")
WRONG = "CONTRADICTED"


class Outcome(NamedTuple):
    language: str
    # The acceptable verdicts. A statement that is not about the brand has none, and should get none.
    wanted: list[str]
    verdict: str
    statement: Statement
    phrase: str


def outcomes_of(case: dict[str, Any], client: Client) -> Iterator[Outcome]:
    request = AnalyzeRequest(
        query=case["query"],
        my_brand=case["myBrand"],
        competitors=[Competitor(name=name) for name in case["competitors"]],
        answers=[SuppliedAnswer(engine="pasted", content=case["answer"])],
        facts=[Document(name="Facts", text=case["facts"])],
        skip_url_checks=True,
    )
    statements = client.analyze(request).results["pasted"].statements
    for label in case["statements"]:
        statement = next((statement for statement in statements if label["has"] in statement.text), Statement())
        verdict = Verdict.Name(statement.fact_check.verdict).removeprefix("VERDICT_") if statement.text else ""
        yield Outcome(case["id"][:2], label["verdicts"], verdict, statement, label["has"])


def print_figures(language: str, outcomes: Sequence[Outcome]) -> None:
    wrong = [outcome for outcome in outcomes if outcome.wanted == [WRONG]]
    called_wrong = [outcome for outcome in outcomes if outcome.verdict == WRONG]
    true = [outcome for outcome in outcomes if "ENTAIL" in outcome.wanted]
    print(
        f"{language}: {sum(outcome.verdict == WRONG for outcome in wrong)} of {len(wrong)} wrong facts found,",
        f"{sum(outcome.verdict == 'ENTAIL' for outcome in wrong)} passed;",
        f"{sum(WRONG not in outcome.wanted for outcome in called_wrong)} of {len(called_wrong)} alarms false;",
        f"{sum(outcome.verdict == 'ENTAIL' for outcome in true)} of {len(true)} true statements confirmed",
    )


def main() -> None:
    name = next((argument for argument in sys.argv[1:] if not argument.startswith("--")), "held-out")
    cases = [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]
    with (
        tempfile.TemporaryDirectory() as home,
        embedded({"CITEPROOF_HOME": home}) as address,
        Client(address) as client,
    ):
        outcomes = [outcome for case in cases for outcome in outcomes_of(case, client)]
    if "--misses" in sys.argv:
        for _, wanted, verdict, statement, phrase in outcomes:
            if verdict not in (wanted or [""]):
                print(wanted, verdict or "no check", statement.words or phrase, statement.fact_check.quote, sep=" | ")
    for language in ("en", "ko"):
        print_figures(language, [outcome for outcome in outcomes if outcome.language == language])


if __name__ == "__main__":
    main()
