"""The commands that make and show analyses, and their flags.

Each command imports what it needs when it runs, so that `--help` does not load gRPC.
"""

from typing import Annotated

import typer

from citeproof_app.cli.options import (
    Aliases,
    Brand,
    Depth,
    Domain,
    Facts,
    FindBrands,
    Full,
    Id,
    Json,
    Judge,
    Limit,
    RequestId,
    Rivals,
    Server,
    Texts,
    Verify,
    option,
)
from citeproof_views.i18n import tr

top_level = typer.Typer()


@top_level.command(help=tr("Ask the engines, and see whom they cite and where you stand."))
def analyze(
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help=tr("The question, in quotes, as a customer would type it."))
    ],
    domain: Domain = None,
    brand: Brand = None,
    alias: Aliases = None,
    competitor: Rivals = None,
    engine: Annotated[
        Texts, option("--engine", "NAME", tr("An engine to ask. Default: all with a key. Repeatable."))
    ] = None,
    answer: Annotated[
        Texts, option("--answer", "ENGINE=FILE", tr("A saved answer: JSON, text or Markdown; - is stdin. Repeatable."))
    ] = None,
    locale: Annotated[
        str, option("--locale", "ko-KR", tr("Where to search from. Default: by the query's script."))
    ] = "",
    allow_domain: Annotated[Texts, option("--allow-domain", "DOMAIN", tr("Search only here. Repeatable."))] = None,
    block_domain: Annotated[Texts, option("--block-domain", "DOMAIN", tr("Never search here. Repeatable."))] = None,
    model: Annotated[Texts, option("--model", "ENGINE=MODEL", tr("An engine's model. Repeatable."))] = None,
    depth: Annotated[
        Depth, typer.Option(help=tr("How much of the web an engine reads."), case_sensitive=False)
    ] = Depth.high,
    skip_url_checks: Annotated[bool, typer.Option("--skip-url-checks", help=tr("Open no cited page."))] = False,
    verify: Verify = False,
    find_brands: FindBrands = None,
    facts: Facts = None,
    judge: Judge = None,
    source: Annotated[
        Texts, option("--source", "URL=FILE", tr("Your copy of a cited page, read in its place. Repeatable."))
    ] = None,
    request_id: RequestId = "",
    full: Full = False,
    server: Server = "",
    as_json: Json = False,
) -> None:
    from citeproof import AnalyzeRequest
    from citeproof.gateway.v1.analysis_pb2 import SearchDepth
    from citeproof_app.cli import flags
    from citeproof_app.cli.analyze import actions

    request = AnalyzeRequest(
        query=query,
        **flags.own_brand(brand, domain, alias),
        competitors=flags.rivals(competitor or ()),
        engines=flags.engines(engine or ()),
        answers=flags.answers(answer or ()),
        locale=flags.locale(locale),
        allowed_domains=allow_domain,
        blocked_domains=block_domain,
        models=dict(flags.pair(choice, "--model", "ENGINE=MODEL") for choice in model or ()),
        search_depth=SearchDepth.Value(f"SEARCH_DEPTH_{depth.upper()}"),
        skip_url_checks=skip_url_checks,
        verify=verify,
        facts=flags.facts(facts or ()),
        judge=flags.judge(judge),
        sources=flags.pages(source or ()),
        request_id=request_id,
    )
    raise typer.Exit(actions.analyze(request, find_brands, server, actions.Output(as_json=as_json, full=full)))


@top_level.command(help=tr("Score stored answers again; no engine is asked. What you leave out is kept."))
def reanalyze(
    analysis_id: Id,
    domain: Domain = None,
    brand: Brand = None,
    alias: Aliases = None,
    competitor: Rivals = None,
    verify: Verify = False,
    find_brands: FindBrands = None,
    facts: Facts = None,
    judge: Judge = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help=tr("Update this analysis, instead of storing a new one."))
    ] = False,
    full: Full = False,
    server: Server = "",
    as_json: Json = False,
) -> None:
    from citeproof import ReanalyzeRequest
    from citeproof_app.cli import flags
    from citeproof_app.cli.analyze import actions

    request = ReanalyzeRequest(
        id=analysis_id,
        **flags.own_brand(brand, domain, alias),
        competitors=flags.rivals(competitor or ()),
        verify=verify,
        facts=flags.facts(facts or ()),
        judge=flags.judge(judge),
        in_place=in_place,
    )
    raise typer.Exit(actions.reanalyze(request, find_brands, server, actions.Output(as_json=as_json, full=full)))


@top_level.command("list", help=tr("List or search stored analyses, newest first."))
def list_analyses(
    search: Annotated[
        Texts, option("--search", "WORDS", tr("Only with these words in the question or the brand."))
    ] = None,
    domain: Annotated[Texts, option("--domain", "DOMAIN", tr("Only for this site."))] = None,
    first_day: Annotated[
        str, option("--from", "DATE", tr("The first day, such as 2031-03-01, in this machine's time zone."))
    ] = "",
    last_day: Annotated[str, option("--to", "DATE", tr("The last day."))] = "",
    limit: Limit = 20,
    server: Server = "",
    as_json: Json = False,
) -> None:
    from citeproof_app.cli import flags
    from citeproof_app.cli.analyze import listing

    filters = listing.Filters(" ".join(search or ()), flags.single_value(domain, "--domain"), first_day, last_day)
    listing.list_analyses(filters, limit, server, as_json)


@top_level.command(help=tr("Show a stored analysis."))
def show(analysis_id: Id, full: Full = False, server: Server = "", as_json: Json = False) -> None:
    from citeproof_app.cli.analyze import actions

    actions.show(analysis_id, server, actions.Output(as_json=as_json, full=full))


@top_level.command(help=tr("Delete an analysis and its stored answers."))
def delete(analysis_id: Id, server: Server = "") -> None:
    from citeproof_app.cli.analyze import actions

    actions.delete(analysis_id, server)


@top_level.command(help=tr("Run a first analysis: live when keys are set, else on made-up answers."))
def demo(
    made_up: Annotated[
        bool, typer.Option("--made-up", help=tr("Use the made-up answers even when keys are set."))
    ] = False,
    server: Server = "",
) -> None:
    from citeproof_app.cli.analyze.demo import run_demo

    raise typer.Exit(run_demo(made_up, server))
