"""Requests for a first run. The answers here are made up, and every address is on a reserved `.example` domain."""

from pathlib import Path

from citeproof import AnalyzeRequest, Competitor, SuppliedAnswer

_FOLDER = Path(__file__).parent


def live() -> AnalyzeRequest:
    return AnalyzeRequest(
        query="What is the best free software for editing photos?",
        my_domain="gimp.org",
        my_brand="GIMP",
        competitors=[
            Competitor(name="Krita", domain="krita.org"),
            Competitor(name="darktable", domain="darktable.org"),
        ],
    )


def made_up() -> list[AnalyzeRequest]:
    korean = AnalyzeRequest(
        query="암보험 추천해줘 (지어낸 예시)",
        my_domain="hanbit.example",
        my_brand="한빛화재",
        brand_aliases=["한빛"],
        competitors=[
            Competitor(name="누리생명", domain="nuri.example", aliases=["누리"]),
            Competitor(name="가람손해보험", domain="garam.example", aliases=["가람손보"]),
        ],
        answers=_answers("korean"),
        skip_url_checks=True,
    )
    english = AnalyzeRequest(
        query="Which invoicing tool suits a freelancer? (made-up example)",
        my_domain="quillbill.example",
        my_brand="Quillbill",
        competitors=[
            Competitor(name="Tallyfern", domain="tallyfern.example"),
            Competitor(name="Ledgermoss", domain="ledgermoss.example"),
        ],
        answers=_answers("english"),
        skip_url_checks=True,
    )
    return [korean, english]


def _answers(language: str) -> list[SuppliedAnswer]:
    files = sorted((_FOLDER / language).glob("*.md"))
    return [SuppliedAnswer(engine=file.stem, content=file.read_text(encoding="utf-8")) for file in files]
