"""The flags that commands share. Their help is translated when this module is imported."""

from enum import StrEnum
from typing import Annotated

import typer

from citeproof_views.i18n import tr


class ServiceName(StrEnum):
    gateway = "gateway"
    provider = "provider"
    citation = "citation"
    judgment = "judgment"
    persistence = "persistence"


class Depth(StrEnum):
    low = "low"
    medium = "medium"
    high = "high"


class JudgeName(StrEnum):
    local = "local"
    llm = "llm"


class RoleName(StrEnum):
    editor = "editor"
    viewer = "viewer"


class Language(StrEnum):
    en = "en"
    ko = "ko"


def option(flag: str, metavar: str, help_text: str) -> object:
    """Declare a flag that takes a value. Its default is not shown, so `help_text` says what the default means."""
    return typer.Option(flag, metavar=metavar, help=help_text, show_default=False)


Texts = list[str] | None
Id = Annotated[str, typer.Argument(metavar="ID", help=tr("An analysis's id, as `citeproof list` shows it."))]
Server = Annotated[
    str, option("--server", "HOST:PORT", tr("A running gateway, with https:// for TLS. Default: start one."))
]
Json = Annotated[bool, typer.Option("--json", help=tr("Print the response as JSON, and nothing else."))]
Full = Annotated[bool, typer.Option("--full", help=tr("Show every answer, source and search too."))]
Domain = Annotated[
    Texts,
    option(
        "--domain",
        "DOMAIN",
        tr("Your site. Add a path to narrow it, as in blog.naver.com/name. Repeatable; give the main one first."),
    ),
]
Brand = Annotated[Texts, option("--brand", "NAME", tr("Your brand."))]
Aliases = Annotated[Texts, option("--alias", "NAME[,NAME…]", tr("Another name of your brand. Repeatable."))]
Rivals = Annotated[Texts, option("--competitor", "NAME[,ALIAS…][=DOMAIN,…]", tr("A rival. Repeatable."))]
Verify = Annotated[bool, typer.Option("--verify", help=tr("Judge each sentence against the pages that it cites."))]
FindBrands = Annotated[
    bool | None,
    typer.Option(
        "--find-brands/--no-find-brands",
        help=tr("Find every brand that the answers name, and their stance. Default: on once the models are fetched."),
        show_default=False,
    ),
]
Facts = Annotated[
    Texts,
    option(
        "--facts",
        "[DATE=]FILE",
        tr("What is true of your brand, from DATE on: a file, a URL or a library id. Repeatable."),
    ),
]
Judge = Annotated[
    JudgeName | None,
    typer.Option(help=tr("The judge to use. Default: llm when CITEPROOF_LLM_MODEL is set."), case_sensitive=False),
]
Limit = Annotated[int, typer.Option(min=1, metavar="N", help=tr("How many to show."))]
Quick = Annotated[bool, typer.Option("--quick", help=tr("Judge in one pass, with no second search or check."))]
RequestId = Annotated[
    str, option("--request-id", "ID", tr("Makes the command safe to repeat: a repeat returns the first result."))
]
