"""Requests for a first run. All but `live` are made up, and their pages are on reserved `.example` domains."""

import tomllib
from pathlib import Path

from citeproof import AnalyzeRequest, Competitor, CreateChartRequest, Document, ResearchRequest, SuppliedAnswer
from citeproof.gateway.v1.gateway_pb2 import SuppliedSource

_FOLDER = Path(__file__).parent
LANGUAGES = ("ko", "en")


def live() -> AnalyzeRequest:
    """Return a question for the real engines, about real products."""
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
    """Return the made-up analysis in each of LANGUAGES."""
    return [analysis(language) for language in LANGUAGES]


def analysis(language: str) -> AnalyzeRequest:
    """Return an analysis of made-up answers. It brings copies of its cited pages, so that no URL is opened."""
    return _korean_analysis() if language == "ko" else _english_analysis()


def facts(language: str) -> Document:
    """Return the made-up fact sheet of the brand in `analysis`."""
    return _document(_FOLDER / ("korean/hanbit-facts.txt" if language == "ko" else "english/quillbill-facts.txt"))


def chart(language: str) -> CreateChartRequest:
    """Return a chart of made-up claims against two made-up references."""
    folder = _FOLDER / "charts"
    return CreateChartRequest(
        name="자동 급수 화분 (지어낸 예시)" if language == "ko" else "Self-watering planter (made-up example)",
        claims_text=(folder / f"claims-{language}.txt").read_text(encoding="utf-8"),
        documents=[_document(folder / "wick-planter.txt"), _document(folder / "level-float.txt")],
        priority_date="2022-05-02",
    )


def papers(*, on_roofs: bool = False) -> list[Document]:
    """Return the made-up papers, or with `on_roofs` only those on the topic of `question`."""
    paths = (_FOLDER / "library").glob("*-roofs.md" if on_roofs else "*.md")
    return [_document(path) for path in sorted(paths)]


def question(language: str) -> ResearchRequest:
    """Return a research question that the made-up papers answer."""
    if language == "ko":
        text = "이끼 지붕의 냉각 효과에 관한 논문 분석하고 저장해줘"
    else:
        text = "Explain the papers on the cooling effect of moss roofs and save it"
    return ResearchRequest(question=text, session_id="example")


def _korean_analysis() -> AnalyzeRequest:
    return AnalyzeRequest(
        query="암보험 추천해줘 (지어낸 예시)",
        my_domain="hanbit.example",
        my_brand="한빛화재",
        brand_aliases=["한빛"],
        competitors=[
            Competitor(name="누리생명", domain="nuri.example", aliases=["누리"]),
            Competitor(name="가람손해보험", domain="garam.example", aliases=["가람손보"]),
        ],
        answers=_answers("korean"),
        sources=_sources("korean"),
        skip_url_checks=True,
    )


def _english_analysis() -> AnalyzeRequest:
    return AnalyzeRequest(
        query="Which invoicing tool suits a freelancer? (made-up example)",
        my_domain="quillbill.example",
        my_brand="Quillbill",
        competitors=[
            Competitor(name="Tallyfern", domain="tallyfern.example"),
            Competitor(name="Ledgermoss", domain="ledgermoss.example"),
        ],
        answers=_answers("english"),
        sources=_sources("english"),
        skip_url_checks=True,
    )


def _document(path: Path) -> Document:
    return Document(name=path.name, content=path.read_bytes())


def _answers(language: str) -> list[SuppliedAnswer]:
    files = sorted((_FOLDER / language).glob("*.md"))
    return [SuppliedAnswer(engine=file.stem, content=file.read_text(encoding="utf-8")) for file in files]


def _sources(language: str) -> list[SuppliedSource]:
    pages = tomllib.loads((_FOLDER / language / "sources.toml").read_text(encoding="utf-8"))
    return [SuppliedSource(url=url, text=text) for url, text in pages.items()]
