"""Writing a report as an XLSX, CSV or JSON file."""

import csv
import io
from collections.abc import Iterable, Iterator

from google.protobuf.json_format import MessageToJson
from rich.cells import cell_len

from citeproof.gateway.v1.chart_service_pb2 import EXPORT_FORMAT_CSV, EXPORT_FORMAT_JSON, EXPORT_FORMAT_XLSX
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.monitor_service_pb2 import ExportReportRequest, ExportReportResponse
from citeproof.gateway.v1.report_pb2 import Report, ReportScope
from citeproof_common.errors import invalid
from citeproof_common.messages import msg
from citeproof_views.i18n import LANGUAGES, in_language
from citeproof_views.monitors import scope, summary
from citeproof_views.monitors.changes import describe_marker
from citeproof_views.monitors.figure_tables import Row
from citeproof_views.monitors.labels import heading, headings
from citeproof_views.monitors.tables import CSV_TABLES, OPTIONAL_TABLES, TABLES
from citeproof_views.safe_text import file_name, printable, slug

EXTENSIONS = {EXPORT_FORMAT_XLSX: "xlsx", EXPORT_FORMAT_CSV: "csv", EXPORT_FORMAT_JSON: "json"}
# A spreadsheet program reads a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_MIN_COLUMN_WIDTH = 11
_MAX_COLUMN_WIDTH = 50
# The room for the monitor's name and the filter in a file's name. At 4 bytes a character, the whole name still fits in
# the 255 bytes that file systems allow.
_MAX_NAME_CHARACTERS = 50


def check_request(request: ExportReportRequest) -> None:
    """Refuse a format, a table or a language that does not exist, before the report is worked out."""
    if request.format not in EXTENSIONS:
        raise invalid("format", msg("A report can be exported as XLSX, CSV or JSON."))
    if request.table and request.table not in CSV_TABLES:
        raise invalid("table", msg("Choose one of these tables: {names}.", names=", ".join(CSV_TABLES)))
    check_language(request.language)


def check_language(language: str) -> None:
    """Refuse a language that files can't be written in. An empty one stands for the default."""
    if language and language not in LANGUAGES:
        raise invalid("language", msg("The language must be ko or en."))


def export(monitor: Monitor, report: Report, request: ExportReportRequest) -> ExportReportResponse:
    """Return a report as a file, in the requested language or else in that of the monitor's queries."""
    prefix = "report"
    with in_language(request.language or summary.language_of(monitor)):
        if request.format == EXPORT_FORMAT_CSV:
            prefix = request.table or "figures"
            content = _csv(_with_scope(CSV_TABLES[prefix](report), report.scope))
        elif request.format == EXPORT_FORMAT_XLSX:
            content = _workbook(monitor, report)
        else:
            content = MessageToJson(report, always_print_fields_with_no_presence=True, ensure_ascii=False).encode()
    name = report_file_name(prefix, monitor, report.scope, EXTENSIONS[request.format])
    return ExportReportResponse(file_name=name, content=content)


def report_file_name(prefix: str, monitor: Monitor, covered: ReportScope, extension: str) -> str:
    """Return a name such as "report-Hanbit.csv", or "report-Hanbit_claude_2031-03-01_2031-03-14.csv" if filtered."""
    if not scope.is_narrowed(covered):
        return file_name(prefix, monitor.name, extension)
    names = _shorten_longest([slug(name) for name in (monitor.name, *scope.filters_of(covered).values())])
    first_day, last_day = (day.partition(" ")[0] for day in (scope.first_day(covered), scope.last_day(covered)))
    stem = "_".join(part for part in (*names, first_day, last_day) if part)
    return f"{prefix}-{stem}.{extension}"


def _shorten_longest(names: list[str]) -> list[str]:
    """Cut the longest names until all fit together, so that a long query can't crowd out an engine or a tag."""
    limit = _MAX_NAME_CHARACTERS
    while len("_".join(name[:limit] for name in names)) > _MAX_NAME_CHARACTERS:
        limit -= 1
    return [name[:limit].rstrip("-") for name in names]


def _scope_cells(covered: ReportScope) -> dict[str, str]:
    """Return a report's filter and dates, by their headings."""
    values = [scope.filter_text(covered), scope.first_day(covered), scope.last_day(covered), covered.time_zone]
    return dict(zip(headings("filter", "first_day", "last_day", "time_zone"), values, strict=True))


def _with_scope(table: Iterator[Row], covered: ReportScope) -> Iterator[Row]:
    """Yield a table with the filter and dates as its last columns. A line above the header would break its readers."""
    cells = _scope_cells(covered)
    yield [*next(table), *cells]
    for row in table:
        yield [*row, *cells.values()]


def _csv(rows: Iterable[Row]) -> bytes:
    file = io.StringIO()
    # Every text is quoted, since a program that splits at semicolons could otherwise find a formula inside one.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow(_escape_formula(printable(cell)) if isinstance(cell, str) else cell for cell in row)
    return file.getvalue().encode("utf-8-sig")


def _escape_formula(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _workbook(monitor: Monitor, report: Report) -> bytes:
    """Return a workbook with a sheet about the report, and then a sheet for each table."""
    from citeproof_views.workbooks import Book, Tab  # XlsxWriter is loaded only when it is needed

    book = Book()
    about = Tab(book, heading("about"), [60, 60])
    about.add_text(monitor.name, {"bold": True, "font_size": 14})
    for line in _about_lines(monitor, report):
        about.add_text(line, across=1)
    for title, value in _scope_cells(report.scope).items():
        about.add((title, {"bold": True}), value)
    for name, make_table in TABLES.items():
        header, *rows = make_table(report)
        if name in OPTIONAL_TABLES and not rows:
            continue
        tab = Tab(book, heading(name), [_column_width(column) for column in zip(header, *rows, strict=True)])
        tab.add_header(*map(str, header), is_frozen=True)
        for row in rows:
            tab.add(*row)
        tab.filter(len(header))
    return book.content()


def _about_lines(monitor: Monitor, report: Report) -> list[str]:
    lines = [summary.example_notice()] if monitor.is_example else []
    lines += [summary.totals(report), summary.method_note()]
    lines += [f"{summary.local_time(marker.at, monitor)}: {describe_marker(marker)}" for marker in report.markers]
    return lines + summary.report_warnings(report)


def _column_width(cells: Iterable[object]) -> float:
    """Return a width that fits a column's longest line with a small margin, within limits."""
    longest = max(cell_len(line) for cell in cells for line in str(cell or "").split("\n"))
    return min(max(1.1 * longest + 2, _MIN_COLUMN_WIDTH), _MAX_COLUMN_WIDTH)
