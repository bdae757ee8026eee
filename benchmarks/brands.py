"""Compare the time of a usual analysis with brands and stance with the time of its bare model passes."""

import tempfile
import time

from benchmarks import counting
from benchmarks.brand_scoring import LANGUAGES, Case, load_cases
from citeproof import AnalyzeRequest, Client
from citeproof_app.launch.embedded import embedded
from citeproof_judgment.models.runtime import Classifier
from tests.support import replies
from tests.support.fake_web import FakeWeb


def script(web: FakeWeb, cases: list[Case]) -> None:
    """Make each engine give one of the answers, with a citation at its end."""
    for (engine, build), case in zip(replies.BY_ENGINE.items(), cases, strict=False):
        web.script(engine, build([(case.answer, f"https://{engine}.example/review")]))


def main() -> None:
    web = FakeWeb(record=False)
    with (
        counting.count_calls(Classifier, "read"),
        tempfile.TemporaryDirectory() as home,
        embedded(web.settings() | {"CITEPROOF_HOME": home}) as address,
        Client(address) as client,
    ):
        for language in LANGUAGES:
            cases = [case for case in load_cases(language, "development") if case.labels]
            script(web, cases[::-1])
            client.analyze(AnalyzeRequest(query="loads the model", find_brands=True, skip_url_checks=True))
            script(web, cases)
            counting.reset()
            started = time.monotonic()
            analysis = client.analyze(AnalyzeRequest(query=cases[0].query, find_brands=True, skip_url_checks=True))
            seconds = time.monotonic() - started
            brands = sum(len(result.brands) for result in analysis.results.values())
            assert brands
            print(
                f"{language}: {brands} brands in {len(analysis.results)} answers in {seconds:.1f} s, "
                f"×{seconds / counting.seconds['read']:.2f} its {counting.counts['read']} bare passes"
            )
    web.close()


if __name__ == "__main__":
    main()
