import json

import pytest

from citeproof._text.statements import split_statements
from citeproof.citation.v1.citation_pb2 import ScoreRequest
from citeproof.provider.v1.provider_pb2 import RawAnswer
from citeproof_citation.figures import score
from citeproof_provider.reading.answers import read_answer
from tests.support import replies

A, B = "https://a.example/", "https://b.example/"


def result_of(content):
    answer = read_answer(RawAnswer(engine="e", supplied=True, bodies=[content.encode()]))
    return score(ScoreRequest(answers=[answer])).figures.results["e"]


def tied(content):
    result = result_of(content)
    return [(each.text, list(each.citation_positions)) for each in split_statements(result.answer, result.citations)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee joined Acme Inc. in Jan. 2020.", "It pays 3.5% (e.g. on plan No. 2).", "iPhones are covered."],
        ["The U.S. Army buys it.", "So does the U.K.", "The rest do not!"],
        ['She said "It works. Buy it." and left.', "**It is cheap.**", "J. K. Smith agrees."],
        ["보험료는 월 3.5만 원이다.", "2025. 3. 1. 부터 오른다.", '그는 "싸다." 라고 말했다.', "진단비는 높아요!"],
        ["保険料は安いです。", "「安い。」と言われます。", "价格很低。"],
    ],
    ids=["abbreviations", "initialisms", "quotes", "korean", "cjk"],
)
def test_sentences(sentences):
    assert [text for text, _ in tied(" ".join(sentences))] == sentences


@pytest.mark.parametrize(
    "sentences", [["It rose (in 2024).", "Prices then fell."], ["보험료가 올랐다.", "그 뒤 내렸다."]]
)
def test_blocks_joined_with_no_space_are_still_apart(sentences):
    assert [text for text, _ in tied("".join(sentences))] == sentences


def test_only_what_states_something_is_kept():
    text = (
        "Let me search for that.\n## Plans\n**Best picks**\nHere are the options:\n1. Hanbit pays\n   within a day.\n"
        "> 누리는 싸다.\n---\n"
        "| Plan | Monthly price |\n|---|---|\n| Basic plan | $5. Cheap. |\n```\nx = 1. y = 2.\n```\n"
        "Which do you prefer?\n더 궁금한 점이 있으면 말씀해 주세요."
    )
    assert [each for each, _ in tied(text)] == [
        "Hanbit pays\n   within a day.",
        "누리는 싸다.",
        "| Basic plan | $5. Cheap. |",
    ]


@pytest.mark.parametrize("engine", replies.BY_ENGINE)
def test_each_vendors_spans_tie_the_right_sentence(engine):
    claims = [("한빛은 싸다.", A), ("아무도 모른다.", None), ("Nuri is dear.", B), ("Hanbit is quick.", A)]
    positions = [[1], [], [2], [1]]
    assert tied(json.dumps(replies.BY_ENGINE[engine](claims))) == [
        (t, p) for (t, _), p in zip(claims, positions, strict=True)
    ]


def test_a_claim_span_ties_every_sentence_it_has_words_of():
    body = replies.claude([("It is new", None), (". It is cheap. It is", A), (" quick. It is red.", None)])
    assert [positions for _, positions in tied(json.dumps(body))] == [[], [1], [1], []]


def test_pasted_links_and_markers():
    text = f"It is cheap [1]. [Nuri]({B}) is dear. It is slow. [1][2]\nIt is old.\n출처: {B}\n\n[1] {A}\n[2] {B}"
    assert tied(text) == [
        ("It is cheap [1].", [1]),
        (f"[Nuri]({B}) is dear.", [2]),
        ("It is slow.", [1, 2]),
        ("It is old.", [2]),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"**Hanbit** pays [in two days]({A}) ([a.example]({A})).", "Hanbit pays in two days."),
        (f"It opened in 2016 [Reuters]({A}).", "It opened in 2016."),
        (f"월요일에 쉽니다 [출처]({A}).", "월요일에 쉽니다."),
        (f"It bought [Nuri]({A}).", "It bought Nuri."),
        (f"Use `max_tokens` for it.[1][2]\n\n[1] {A}\n[2] {B}", "Use max_tokens for it."),
        (f"**한빛**은 빠르다(출처: {A}).", "한빛은 빠르다."),
        (f"| Plan | Price | Seats |\n|---|---|---|\n| Basic | $5 {A} | 3 |", "Basic: Price $5, Seats 3"),
    ],
)
def test_what_is_judged_has_no_markup(text, words):
    result = result_of(text)
    assert [each.words for each in split_statements(result.answer, result.citations)] == [words]
