"""A message keeps its key on the way from a service to a reader, and users' text is never translated."""

import pickle

import pytest

from citeproof import EngineResult, InvalidArgument, NotFound
from citeproof_common.errors import from_status, invalid, to_status
from citeproof_common.messages import (
    add_messages,
    get_message,
    get_messages,
    join_messages,
    msg,
    msg_plural,
    set_message,
    verbatim,
)
from citeproof_views.i18n import in_language, translate
from citeproof_views.positions import position_name
from scripts import catalogue

EMPTY = msg("The question is empty.")
NESTED = msg("No new work is taken on until what is paid for has been stored. {cause}", cause=EMPTY)


def in_korean(message):
    with in_language("ko"):
        return translate(message)


def over_the_wire(error):
    return from_status(*to_status(error), msg("the gateway"))


@pytest.mark.parametrize(
    "carry",
    [
        pytest.param(lambda message: message, id="in memory"),
        pytest.param(lambda message: pickle.loads(pickle.dumps(message)), id="pickled"),
        pytest.param(lambda message: over_the_wire(NotFound(message)).message, id="in a status"),
    ],
)
def test_a_nested_message_is_translated_whole(carry):
    message = carry(NESTED)
    assert message == "No new work is taken on until what is paid for has been stored. The question is empty."
    assert in_korean(message) == "비용을 치른 결과가 저장될 때까지 새 작업을 받지 않습니다. 질문이 비어 있습니다."


@pytest.mark.parametrize("text", ["The question is empty.", "CRISPR gave 3 results", "{id} {0} %s }{"])
def test_a_users_text_stays_as_it_is(text):
    result = EngineResult()
    set_message(result, "error", msg("No analysis has the id {id}.", id=text))
    assert in_korean(get_message(result, "error")) == f"ID가 {text}인 분석이 없습니다."
    assert in_korean(verbatim(text)) == text


def test_warnings_that_were_stored_without_keys_stay_beside_new_ones():
    result = EngineResult(warnings=["An old warning."])
    add_messages(result, "warnings", [verbatim("A vendor's words."), EMPTY])
    stored = EngineResult.FromString(result.SerializeToString())
    shown = [in_korean(warning) for warning in get_messages(stored, "warnings")]
    assert shown == ["An old warning.", "A vendor's words.", "질문이 비어 있습니다."]


def test_a_key_that_no_longer_fits_its_text_is_ignored():
    result = EngineResult()
    set_message(result, "error", EMPTY)
    result.error = "Something else."
    assert in_korean(get_message(result, "error")) == "Something else."


def test_an_error_names_its_field_for_programs_and_not_for_screens():
    error = over_the_wire(invalid("query", EMPTY))
    assert isinstance(error, InvalidArgument)
    assert (str(error), error.field) == ("query: The question is empty.", "query")
    assert in_korean(error.message) == "질문이 비어 있습니다."


def test_a_status_with_long_arguments_fits_a_header_and_falls_back_on_english():
    error = invalid("id", msg("No analysis has the id {id}.", id="한" * 3_000))
    _, text, [(_, details)] = to_status(error)
    assert 3 * len(text.encode()) + len(details) * 4 / 3 < 8_000  # percent-encoded, and in base64
    assert in_korean(over_the_wire(error).message).startswith("No analysis has the id 한")


def test_joined_and_plural_messages():
    assert in_korean(join_messages(["a{b}", EMPTY], ": ")) == "a{b}: 질문이 비어 있습니다."
    assert [msg_plural("{count} row", "{count} rows", count) for count in (1, 1200)] == ["1 row", "1,200 rows"]


@pytest.mark.parametrize(
    ("position", "korean"),
    [
        ("line 3", "3행"),
        ("Our line 3 pricing, para. 2", "Our line 3 pricing, 문단 2"),
        ("[0012]", "[0012]"),
        ("Prices, row 4; row 6", "Prices, 4행; 6행"),
    ],
)
def test_only_a_positions_unit_is_translated(position, korean):
    with in_language("ko"):
        assert position_name(position) == korean


@pytest.mark.parametrize(
    ("source", "korean", "problem"),
    [
        pytest.param('msg("Row {row}.", row=1)', "{row}행.", None, id="sound"),
        pytest.param("f\"{tr('Row.')}\"", "", "no Korean", id="untranslated, inside an f-string"),
        pytest.param('msg("Row {row}.", line=1)', "{row}행.", "arguments do not match", id="wrong argument"),
        pytest.param('msg("Row {row}.", row=1)', "{line}행.", "other placeholders", id="wrong translation"),
        pytest.param("msg(text)", "", "must be a literal", id="computed key"),
    ],
)
def test_the_catalogue_check(source, korean, problem, tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "ROOT", tmp_path)
    path = tmp_path / "module.py"
    path.write_text(source)
    [call] = catalogue.python_calls(path)
    found = catalogue.problem_with(call, korean)
    assert found is None if problem is None else problem in found


def test_the_catalogue_check_finds_an_error_without_a_key(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "ROOT", tmp_path)
    path = tmp_path / "module.py"
    path.write_text('raise NotFound(f"no {thing}")\nraise NotFound(msg("Nothing."))')
    assert list(catalogue.texts_without_keys(path)) == [
        "module.py:1: NotFound needs a message from `msg`, not plain text"
    ]
