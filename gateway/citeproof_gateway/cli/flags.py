"""Reading flags' values into a request's parts."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from citeproof import Competitor, Locale, SuppliedAnswer
from citeproof._errors import invalid, quoted
from citeproof._text.files import MAX_FILE_BYTES, UnreadableFile, decode, read_text
from citeproof._text.locales import parse_locale

_LOOKS_LIKE_A_DOMAIN = re.compile(r"(?:https?://)?[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}(?P<path>/\S*)?")
# The comma in "Acme, Inc." separates no aliases.
_ALIAS_SEPARATOR = re.compile(r",(?!\s*(?:Inc|Ltd|LLC)\b)")


def pair(value: str, flag: str, form: str) -> tuple[str, str]:
    name, _, rest = value.partition("=")
    if not name.strip() or not rest:
        raise invalid(flag, f"{quoted(value)} is not {form}")
    return name.strip(), rest


def only(values: Sequence[str] | None, flag: str) -> str:
    if values and len(values) > 1:
        raise invalid(flag, "can be given once; others go in --alias or --competitor")
    return values[0] if values else ""


def aliases(values: Iterable[str]) -> list[str]:
    return [name.strip() for value in values for name in _ALIAS_SEPARATOR.split(value)]


def engines(values: Iterable[str]) -> list[str]:
    return [name.strip().lower() for value in values for name in value.split(",")]


def competitor(value: str) -> Competitor:
    if address := _LOOKS_LIKE_A_DOMAIN.fullmatch(value.strip()):
        is_name_too = not address["path"] and "://" not in value  # "Booking.com"
        return Competitor(name=value.strip() if is_name_too else "", domain=value.strip())
    names, _, domain = value.partition("=")
    name, *others = aliases([names])
    return Competitor(name=name, aliases=others, domain=domain.strip())


def answers(values: Sequence[str]) -> list[SuppliedAnswer]:
    if sum(value.endswith("=-") for value in values) > 1:
        raise invalid("--answer", "standard input can give one answer only")
    return [_answer(value) for value in values]


def _answer(value: str) -> SuppliedAnswer:
    label, path = pair(value, "--answer", "ENGINE=FILE, such as chatgpt=answer.md")
    try:
        content = (
            decode(sys.stdin.buffer.read(MAX_FILE_BYTES + 1)) if path == "-" else read_text(Path(path).expanduser())
        )
    except UnreadableFile as error:
        raise invalid("--answer", str(error)) from None
    return SuppliedAnswer(engine=label, content=content)


def locale(value: str) -> Locale | None:
    try:
        return parse_locale(value) if value else None
    except ValueError as error:
        raise invalid("--locale", str(error)) from None
