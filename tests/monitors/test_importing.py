"""Queries in files as people save them."""

import asyncio
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof import InvalidArgument
from citeproof.gateway.v1.monitor_service_pb2 import ReadQueriesRequest
from citeproof_gateway.monitors.importing import read_queries

CLEAN = '질문,태그\n암보험 추천,"가격, 추천"\n"cheap, good cover",\n'
READ = [("암보험 추천", ["가격", "추천"]), ("cheap, good cover", [])]


def read(content, name="q.csv"):
    found = asyncio.run(
        read_queries(ReadQueriesRequest(content=content if isinstance(content, bytes) else content.encode(), name=name))
    )
    return [(each.text, list(each.tags)) for each in found.queries]


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(CLEAN.replace("\n", "\r\n").encode("cp949"), id="CP949 and CRLF"),
        pytest.param(CLEAN.encode("utf-8-sig"), id="BOM"),
        pytest.param(
            "Query\tTags\n암보험 추천\t#가격 #추천\ncheap, good cover\t\n".encode("utf-16"), id="UTF-16 and tabs"
        ),
        pytest.param(
            "3월 질문 목록;\n;\nTag 1;Query;Tag 2\n가격;암보험 추천;추천\n\n;cheap, good cover;\n",
            id="a title and semicolons",
        ),
        pytest.param(
            "Keywords (March);;\nNo;Query;Tags\n1;암보험 추천;가격,추천\n2;cheap, good cover;",
            id="a title like a header",
        ),
        pytest.param("sep=;\nquery;tags\n암보험 추천;가격,추천\ncheap, good cover;", id="Excel's sep line"),
        pytest.param(
            'query,tag\n암보험 추천,가격\n 암보험  추천 ,추천\nquery,tag\n"cheap, good cover"\n"CHEAP, good cover"',
            id="repeats",
        ),
        pytest.param('1,암보험 추천,가격|추천\n2,"cheap, good cover",\n', id="numbers and no header"),
        pytest.param(
            workbook(
                [["About"]],
                [["March"], [], ["No", "Keyword", "분류"], [1, "암보험 추천", "가격, 추천"], [2, "cheap, good cover"]],
            ),
            id="XLSX",
        ),
    ],
)
def test_it_reads_like_the_clean_one(content):
    assert read(content) == READ


def test_with_no_header_a_title_stands_alone_and_a_word_is_a_query():
    assert read("3월 모니터링 목록;\n\n암보험 추천;가격\n") == [("암보험 추천", ["가격"])]
    assert len(read("a\nb\nc\nterms\nd", "q.txt")) == 5


@pytest.mark.parametrize("header", ["Top queries,Clicks,CTR", "인기 검색어,클릭수,CTR", "Prompt,Keyword,Notes"])
def test_other_tools_exports(header):
    assert read(f'{header}\ncover,"1,200",a long note that is no query') == [("cover", [])]


def test_a_named_column_and_a_merged_tag():
    book = openpyxl.load_workbook(io.BytesIO(workbook([["분류", "문장"], ["가격", "a"], [None, "b"]])))
    book.worksheets[1].merge_cells("A2:A3")
    book.save(file := io.BytesIO())
    found = asyncio.run(read_queries(ReadQueriesRequest(content=file.getvalue(), column="문장")))
    assert [(each.text, list(each.tags)) for each in found.queries] == [("a", ["가격"]), ("b", ["가격"])]


@pytest.mark.parametrize("name", ["q.txt", "q.csv", ""])
def test_a_comma_in_a_list_parts_nothing(name):
    assert read("cheap, good cover\n\nfast, safe cars\n", name) == [("cheap, good cover", []), ("fast, safe cars", [])]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        pytest.param("query,tags\n\n", "it holds no query", id="a header alone"),
        pytest.param("query,tags\na,b\ncheap, good cover,c", "row 3 has more cells", id="an unquoted comma"),
        pytest.param('query,tags\n"open,b\nc,d', "row 2 has a quotation mark", id="an open quotation"),
        pytest.param("query\na\n" + "b" * 1001, "row 3 has a query of 1,001", id="too long"),
        pytest.param("\n".join(f"q{each}" for each in range(2001)), "row 2001 is past the limit", id="too many"),
        pytest.param(workbook([["a"]])[:-40], "cut short", id="a cut workbook"),
        pytest.param(b"\xd0\xcf\x11\xe0", "save it as XLSX or CSV", id="XLS"),
    ],
)
def test_a_bad_file_is_refused_by_its_row(content, problem):
    with pytest.raises(InvalidArgument, match=problem):
        read(content)


@given(
    st.lists(st.sampled_from([*',;\t|"\n\n#가a1 ', "query", "tags", "sep="])), st.sampled_from(["", "a.csv", "a.txt"])
)
def test_any_text_is_read_or_refused(pieces, name):
    try:
        found = read("".join(pieces), name)
    except InvalidArgument:
        return
    assert all(text and text == text.strip() for text, _ in found)
