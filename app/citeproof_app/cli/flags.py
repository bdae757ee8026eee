"""Reading flags' values into a request's parts."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from citeproof import Competitor, Document, Locale, SuppliedAnswer
from citeproof.gateway.v1.gateway_pb2 import SuppliedSource
from citeproof.gateway.v1.judgment_pb2 import JUDGMENT_MODE_DEEP, JUDGMENT_MODE_QUICK, Judge, JudgmentMode
from citeproof_app import files
from citeproof_app.cli import terminal
from citeproof_app.notation import arguments
from citeproof_app.notation.fields import Ambiguous, Fields, read_aliases, read_sites, sites_of, unique_sites
from citeproof_common.dates import as_date
from citeproof_common.errors import invalid, message_of, quoted
from citeproof_common.messages import join_messages, msg
from citeproof_common.text.brand_names import split_names_and_sites
from citeproof_common.text.files import MAX_FILE_BYTES, UnreadableFile, decode_file, read_bytes
from citeproof_common.text.locales import parse_locale

# "2026-03-01=prices.pdf". Anything that looks like a date is taken for one, so that a mistyped date is reported.
_DATED_FACTS = re.compile(r"(?P<date>[0-9][-0-9./ 년월일]{3,})=(?P<source>.+)", re.DOTALL)


def pair(value: str, flag: str, form: str) -> tuple[str, str]:
    """Split a value at its first "=". `form` is the notation that an error shows, such as "ENGINE=MODEL"."""
    name, _, rest = value.partition("=")
    if not name.strip() or not rest:
        raise invalid(flag, msg("{value} is not {form}.", value=quoted(value), form=form))
    return name.strip(), rest


def single_value(values: Sequence[str] | None, flag: str) -> str:
    """Return the value of a flag such as `--brand`, which may be given once. Without one, return ""."""
    if not values:
        return ""
    if len(values) > 1:
        raise invalid(flag, msg("This flag can be given once. Put other names in --alias or --competitor."))
    return values[0]


def own_brand(brand: Sequence[str] | None, domain: Sequence[str] | None, alias: Sequence[str] | None) -> dict[str, Any]:
    """Return the request's fields that `--brand`, `--domain` and `--alias` fill."""
    main_site, *other_sites = domain or [""]
    mine = arguments.own_brand(Fields(single_value(brand, "--brand"), main_site))
    try:
        sites = unique_sites([*sites_of(mine), *read_sites(other_sites)])
    except Ambiguous as error:
        raise invalid("--domain", error.problem) from None
    mine.domain = sites[0] if sites else ""
    mine.other_domains[:] = sites[1:]
    mine.aliases.extend(read_aliases(alias or ()))
    return arguments.own_fields(mine)


def rivals(values: Iterable[str]) -> list[Competitor]:
    """Return the rivals in `--competitor` flags."""
    return arguments.rivals(_mark_aliases(value) for value in values)


def _mark_aliases(value: str) -> str:
    """Add the "=" that the flag's "NAME,ALIAS" may leave out, and say so, since it could be meant as two rivals."""
    names, sites = split_names_and_sites(value)
    if sites or len(names) < 2 or ",".join(names) != value or "=" in value:
        return value
    note = msg(
        "{text} is read as one rival with several names. For several rivals, repeat --competitor.", text=quoted(value)
    )
    terminal.print_warnings([note])
    return f"{value}="


def engines(values: Iterable[str]) -> list[str]:
    """Return the engines' names in `--engine` flags, each of which may list several with commas."""
    return [name.strip().lower() for value in values for name in value.split(",")]


def answers(values: Sequence[str]) -> list[SuppliedAnswer]:
    """Read the files that `--answer ENGINE=FILE` flags name."""
    if sum(value.endswith("=-") for value in values) > 1:
        raise invalid("--answer", msg("Only one answer can come from standard input."))
    return [_answer(value) for value in values]


def _answer(value: str) -> SuppliedAnswer:
    engine, path = pair(value, "--answer", msg("ENGINE=FILE, such as chatgpt=answer.md"))
    return SuppliedAnswer(engine=engine, content=text_of(path, "--answer"))


def text_of(path: str, flag: str) -> str:
    """Return a file's text, and warn if it was not in Unicode. A path of - is standard input."""
    name = files.name_in_messages(path)
    try:
        content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if path == "-" else read_bytes(Path(path).expanduser())
        decoded = decode_file(content)
    except UnreadableFile as error:
        raise invalid(flag, msg("Can't read {name}: {cause}", name=name, cause=message_of(error))) from None
    if decoded.note:
        terminal.print_warnings([join_messages([name, decoded.note], ": ")])
    return decoded.text


def pages(values: Iterable[str]) -> list[SuppliedSource]:
    """Read the files that `--source URL=FILE` flags name."""
    urls_and_paths = [_url_and_path(value) for value in values]
    supplied = (SuppliedSource(url=url, content=files.content_of(path, "--source")) for url, path in urls_and_paths)
    return files.within_one_message(supplied, "--source")


def _url_and_path(value: str) -> tuple[str, str]:
    url, _, path = value.rpartition("=")  # at the last "=", since a URL may contain some
    if not url or not path:
        raise invalid("--source", msg("A source must be URL=FILE, such as https://example.com/terms=terms.pdf."))
    return url, path


def facts(values: Iterable[str]) -> list[Document]:
    """Return the documents that `--facts [DATE=]FILE` flags name. Each is a file, a URL or a library id."""
    return files.within_one_message((_dated_facts(value) for value in values), "--facts")


def _dated_facts(value: str) -> Document:
    dated = _DATED_FACTS.fullmatch(value)
    if not dated or files.is_file(value):
        return files.document(value, "--facts")
    applies_from = as_date(dated["date"], "--facts")
    document = files.document(dated["source"], "--facts")
    document.published_date = applies_from
    return document


def mode(quick: bool) -> JudgmentMode.ValueType:
    return JUDGMENT_MODE_QUICK if quick else JUDGMENT_MODE_DEEP


def judge(name: str | None) -> Judge.ValueType:
    return Judge.Value(f"JUDGE_{(name or 'unspecified').upper()}")


def locale(value: str) -> Locale | None:
    try:
        return parse_locale(value) if value else None
    except ValueError as error:
        raise invalid("--locale", message_of(error)) from None
