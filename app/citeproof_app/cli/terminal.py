"""Writing to a terminal. Users' and engines' text is never markup or a control sequence there."""

import codecs
import io
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import UTC

from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from citeproof_views.i18n import translate

# Control characters, and those that reorder what follows them.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PIPE_WIDTH = 120
_MIN_WIDE_COLUMNS = 78
# What to write where a legacy code page lacks a character.
_ASCII_SUBSTITUTES = {"✓": "+", "✗": "x", "◐": "~", "▲": "^", "▼": "v", "–": "-", "\u00a0": " "}
_ERROR_HANDLER = "citeproof"


def _substitute(error: UnicodeError) -> tuple[str, int]:
    """Return a substitute for the character that can't be encoded, and the index at which encoding goes on."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    return _ASCII_SUBSTITUTES.get(character, "?"), error.start + 1


codecs.register_error(_ERROR_HANDLER, _substitute)


def console(*, stderr: bool = False) -> Console:
    """Return a console that interprets no markup in what it prints."""
    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors=_ERROR_HANDLER)
    width = None if stream.isatty() else _PIPE_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def is_narrow() -> bool:
    return console().width < _MIN_WIDE_COLUMNS


def without_controls(text: str) -> str:
    """Return text with its control characters replaced, so that it can't act on the terminal."""
    # NFC, since terminals disagree on how wide decomposed Hangul is.
    return _CONTROL_CHARACTER.sub("\ufffd", unicodedata.normalize("NFC", text.replace("\r\n", "\n")))


def line(text: str, style: str = "") -> Text:
    """Return anyone's text as one safe line. `style` is one of rich's, such as "bold red"."""
    return Text(without_controls(" ".join(text.split())), style)


def table(*columns: Column | str) -> Table:
    return Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, padding=(0, 1, 0, 0)
    )


def facts(rows: Mapping[str, str]) -> Table:
    """Return a grid with each name beside its value. A name with an empty value is left out."""
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for name, value in rows.items():
        if value:
            grid.add_row(name, line(value))
    return grid


def number_column(title: str) -> Column:
    return Column(title, justify="right")


def print_json(message: Message) -> None:
    """Print a message as JSON in UTF-8, whatever the terminal's encoding and language."""
    text = json_format.MessageToJson(message, always_print_fields_with_no_presence=True, ensure_ascii=False)
    escaped = _CONTROL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    sys.stdout.buffer.write(escaped.encode() + b"\n")
    sys.stdout.flush()


def print_warnings(warnings: Iterable[str]) -> None:
    """Translate warnings and print them to standard error, so that a result can be piped without them."""
    for warning in warnings:
        console(stderr=True).print(line(f"! {translate(warning)}", "yellow"))


def local_time(moment: Timestamp) -> str:
    """Return a time in the machine's time zone, such as "2026-03-01 14:30"."""
    return f"{moment.ToDatetime(UTC).astimezone():%Y-%m-%d %H:%M}"
