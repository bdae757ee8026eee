"""`citeproof monitor`: its commands and their flags.

Each command imports the module that does its work only when it runs, so that `--help` does not load gRPC.
"""

from enum import StrEnum
from typing import Annotated

import typer

from citeproof_app.cli.groups import group
from citeproof_app.cli.options import (
    Aliases,
    Brand,
    Depth,
    Domain,
    Facts,
    FindBrands,
    Json,
    Judge,
    JudgeName,
    Language,
    Limit,
    RequestId,
    Rivals,
    Server,
    Texts,
    option,
)
from citeproof_views.i18n import tr


class Metric(StrEnum):
    citation_rate = "citation-rate"
    mention_rate = "mention-rate"
    rank = "rank"
    share_of_voice = "share-of-voice"
    overall_rank = "overall-rank"
    overall_share_of_voice = "overall-share-of-voice"
    recommended_rate = "recommended-rate"
    warned_rate = "warned-rate"


class Mark(StrEnum):
    fixed = "fixed"
    false_alarm = "false-alarm"
    open = "open"


class Period(StrEnum):
    run = "run"
    day = "day"
    week = "week"
    month = "month"


app = group(tr("Track visibility over time, and tell real change from noise. Try: citeproof monitor example"))
MonitorId = Annotated[str, typer.Argument(metavar="MONITOR", help=tr("The monitor's id or name."))]

# The flags of `create` and `edit`.
Queries = Annotated[Texts, option("--query", "TEXT", tr("A query. Repeatable."))]
QueryFile = Annotated[
    str, option("--queries", "FILE", tr("A CSV, XLSX or text file of queries and tags. Use - for standard input."))
]
QueryColumn = Annotated[
    str, option("--column", "HEADER|NUMBER", tr("The column of the --queries file that holds the queries."))
]
Engines = Annotated[
    Texts, option("--engine", "NAME", tr("An engine to ask. Default: all that have a key. Repeatable."))
]
Locales = Annotated[Texts, option("--locale", "ko-KR", tr("The language and country to search from. Repeatable."))]
Models = Annotated[Texts, option("--model", "ENGINE=MODEL", tr("An engine's model. Repeatable."))]
SearchDepth = Annotated[
    Depth | None, typer.Option("--depth", help=tr("How much an engine reads."), case_sensitive=False)
]
Samples = Annotated[
    int | None, typer.Option(min=1, metavar="N", help=tr("How many times a run asks each query. Default: 1."))
]
Verify = Annotated[
    bool | None, typer.Option("--verify/--no-verify", help=tr("Judge each sentence against the pages that it cites."))
]
Cron = Annotated[
    str | None, option("--cron", "'0 9 * * MON'", tr("When `citeproof serve` runs the monitor. Use off for never."))
]
TimeZone = Annotated[
    str | None, option("--time-zone", "Asia/Seoul", tr("The time zone of --cron and of the report. Default: UTC."))
]
Budget = Annotated[str | None, option("--budget", "USD", tr("The most that one run may spend. Use off for no limit."))]
Webhook = Annotated[
    str | None, option("--webhook", "URL", tr("An address to notify of ended runs and real changes. Use off for none."))
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help=tr("Show the monitor with its next runs and its cost, and do not save it."))
]

# The filters of the commands that read a report.
FirstDay = Annotated[str, option("--from", "DATE", tr("The first day, such as 2031-03-01."))]
LastDay = Annotated[str, option("--to", "DATE", tr("The last day."))]
OnlyEngine = Annotated[str, option("--engine", "NAME", tr("Only this engine."))]
OnlyTag = Annotated[str, option("--tag", "TAG", tr("Only queries with this tag."))]
OnlyLocale = Annotated[str, option("--locale", "ko-KR", tr("Only this locale."))]
OnlyQuery = Annotated[str, option("--query", "TEXT", tr("Only this query."))]

# The other flags of `report`.
ReportPeriod = Annotated[
    Period, typer.Option("--period", help=tr("The period of the trend and the changes."), case_sensitive=False)
]
InspectPages = Annotated[bool, typer.Option("--inspect-pages", help=tr("Open your uncited pages again now."))]
OutFiles = Annotated[Texts, option("--out", "FILE", tr("Write the report as .xlsx, .csv or .json. Repeatable."))]
CsvTable = Annotated[
    str, option("--table", "NAME", tr("For .csv: the table, such as figures, changes, engine, periods, sites or gaps."))
]
ReportLanguage = Annotated[
    Language | None, typer.Option("--language", help=tr("Default: the language of the queries."), case_sensitive=False)
]


@app.command(help=tr("Create a monitor, and show what a run would cost. No engine is asked yet."))
def create(
    name: Annotated[str, typer.Argument(metavar="NAME", help=tr("What to call the monitor."))],
    query: Queries = None,
    queries: QueryFile = "",
    column: QueryColumn = "",
    domain: Domain = None,
    brand: Brand = None,
    alias: Aliases = None,
    competitor: Rivals = None,
    engine: Engines = None,
    locale: Locales = None,
    samples: Samples = None,
    model: Models = None,
    depth: SearchDepth = None,
    verify: Verify = None,
    find_brands: FindBrands = None,
    facts: Facts = None,
    judge: Judge = None,
    cron: Cron = None,
    time_zone: TimeZone = None,
    budget: Budget = None,
    webhook: Webhook = None,
    dry_run: DryRun = False,
    server: Server = "",
    as_json: Json = False,
) -> None:
    flags = dict(locals())  # all the parameters, by name
    from citeproof_app.cli.monitor import monitors

    monitors.create(flags, server, as_json)


@app.command(
    help=tr("Change a monitor, and keep its history. A new rival or alias is scored from the stored answers, for free.")
)
def edit(
    monitor: MonitorId,
    name: Annotated[str | None, option("--name", "NAME", tr("A new name."))] = None,
    query: Queries = None,
    queries: QueryFile = "",
    column: QueryColumn = "",
    domain: Domain = None,
    brand: Brand = None,
    alias: Aliases = None,
    competitor: Rivals = None,
    engine: Engines = None,
    locale: Locales = None,
    samples: Samples = None,
    model: Models = None,
    depth: SearchDepth = None,
    verify: Verify = None,
    find_brands: FindBrands = None,
    facts: Facts = None,
    judge: Judge = None,
    cron: Cron = None,
    time_zone: TimeZone = None,
    budget: Budget = None,
    webhook: Webhook = None,
    dry_run: DryRun = False,
    remove_facts: Annotated[
        Texts, option("--remove-facts", "NAME|ID", tr("Stop checking against these facts. Repeatable."))
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help=tr("Replace each list that you give, instead of adding to it."))
    ] = False,
    server: Server = "",
    as_json: Json = False,
) -> None:
    flags = dict(locals())  # all the parameters, by name
    from citeproof_app.cli.monitor import monitors

    monitors.edit(monitor, flags, server, as_json)


@app.command(help=tr("Store a monitor with 30 made-up days, and show its report."))
def example(
    korean: Annotated[bool, typer.Option("--korean", help=tr("Use a Korean brand."))] = False, server: Server = ""
) -> None:
    from citeproof_app.cli.monitor import monitors

    monitors.create_example("ko" if korean else "en", server)


@app.command("list", help=tr("List the monitors, newest first, with their latest figures and any failure."))
def list_monitors(limit: Limit = 20, server: Server = "", as_json: Json = False) -> None:
    from citeproof_app.cli.monitor import monitors

    monitors.list_recent(limit, server, as_json)


@app.command(help=tr("Show a monitor's settings, its queries and its last runs."))
def show(monitor: MonitorId, server: Server = "", as_json: Json = False) -> None:
    from citeproof_app.cli.monitor import monitors

    monitors.show(monitor, server, as_json)


@app.command(help=tr("Show what a run would cost."))
def estimate(monitor: MonitorId, server: Server = "", as_json: Json = False) -> None:
    from citeproof_app.cli.monitor import runs

    runs.estimate(monitor, server, as_json)


@app.command(
    help=tr(
        "Run a monitor now, which spends money, or follow the run that is under way. Ctrl-C cancels.\n\n"
        "Exits 0 when the run completes, and 1 when it stops early or no engine answers."
    )
)
def run(
    monitor: MonitorId,
    background: Annotated[
        bool, typer.Option("--background", help=tr("Start the run on the --server, and return at once."))
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help=tr("Also exit 1 when the run loses an engine."))] = False,
    request_id: RequestId = "",
    server: Server = "",
    as_json: Json = False,
) -> None:
    from citeproof_app.cli.monitor import runs

    raise typer.Exit(runs.start(monitor, request_id, server, background=background, strict=strict, as_json=as_json))


@app.command(help=tr("Cancel a monitor's run. The answers so far are kept."))
def cancel(monitor: MonitorId, server: Server = "", as_json: Json = False) -> None:
    from citeproof_app.cli.monitor import runs

    runs.cancel(monitor, server, as_json)


@app.command("runs", help=tr("List a monitor's runs, newest first."))
def list_runs(
    monitor: MonitorId,
    limit: Limit = 20,
    before: Annotated[
        int | None, typer.Option(min=1, metavar="NUMBER", help=tr("Only the runs before the one with this number."))
    ] = None,
    server: Server = "",
    as_json: Json = False,
) -> None:
    from citeproof_app.cli.monitor import runs

    runs.list_recent(monitor, limit, before, server, as_json)


@app.command(help=tr("Show where you stand, what really changed, and where rivals win."))
def report(
    monitor: MonitorId,
    first_day: FirstDay = "",
    last_day: LastDay = "",
    period: ReportPeriod = Period.run,
    engine: OnlyEngine = "",
    tag: OnlyTag = "",
    locale: OnlyLocale = "",
    query: OnlyQuery = "",
    inspect_pages: InspectPages = False,
    out: OutFiles = None,
    table: CsvTable = "",
    language: ReportLanguage = None,
    full: Annotated[bool, typer.Option("--full", help=tr("Show every row."))] = False,
    server: Server = "",
    as_json: Json = False,
) -> None:
    from citeproof_app.cli.monitor import reports

    filters = reports.Filters(
        first_day=first_day, last_day=last_day, engine=engine, tag=tag, locale=locale, query=query
    )
    options = reports.ReportOptions(
        period=period,
        inspect_pages=inspect_pages,
        out_paths=out or (),
        table=table,
        language=language or "",
        full=full,
        as_json=as_json,
    )
    reports.show(monitor, filters, options, server)


@app.command(help=tr("List the answers behind a report. `citeproof show ID --full` gives an answer's text."))
def answers(
    monitor: MonitorId,
    first_day: FirstDay = "",
    last_day: LastDay = "",
    engine: OnlyEngine = "",
    tag: OnlyTag = "",
    locale: OnlyLocale = "",
    query: OnlyQuery = "",
    metric: Annotated[
        Metric | None,
        typer.Option("--figure", help=tr("List exactly the answers that this figure of the report counts.")),
    ] = None,
    rival: Annotated[str, typer.Option(metavar="NAME", help=tr("The rival whose --figure it is."))] = "",
    also_named: Annotated[str, option("--also-named", "NAME", tr("Only answers that name this unlisted brand."))] = "",
    wrong_fact: Annotated[str, option("--wrong-fact", "ID", tr("Only answers that give this wrong fact."))] = "",
    limit: Limit = 20,
    server: Server = "",
    as_json: Json = False,
) -> None:
    from citeproof_app.cli.monitor import answer_list, reports

    filters = reports.Filters(
        first_day=first_day, last_day=last_day, engine=engine, tag=tag, locale=locale, query=query
    )
    figure = answer_list.figure_of(metric, rival, also_named, wrong_fact)
    answer_list.show(monitor, filters, figure, limit, server, as_json)


@app.command("brands", help=tr("List the other brands that answers name, or make one a rival, or dismiss it."))
def list_or_review_brands(
    monitor: MonitorId,
    first_day: FirstDay = "",
    last_day: LastDay = "",
    engine: OnlyEngine = "",
    tag: OnlyTag = "",
    locale: OnlyLocale = "",
    query: OnlyQuery = "",
    make_rival: Annotated[Texts, option("--make-rival", "NAME", tr("Make this brand a rival. Repeatable."))] = None,
    dismiss: Annotated[
        Texts, option("--dismiss", "NAME", tr("Stop counting this name as a brand. Repeatable."))
    ] = None,
    restore: Annotated[Texts, option("--restore", "NAME", tr("Take a dismissal back. Repeatable."))] = None,
    language: ReportLanguage = None,
    server: Server = "",
    as_json: Json = False,
) -> None:
    from citeproof_app.cli.monitor import brands, reports

    if make_rival or dismiss or restore:
        choices = brands.Choices(rivals=make_rival or (), dismissed=dismiss or (), restored=restore or ())
        brands.review(monitor, choices, language or "", server, as_json)
        return
    filters = reports.Filters(
        first_day=first_day, last_day=last_day, engine=engine, tag=tag, locale=locale, query=query
    )
    brands.show(monitor, filters, language or "", server, as_json)


@app.command("wrong-facts", help=tr("List what engines say against your facts, or save the evidence as a file."))
def list_wrong_facts(
    monitor: MonitorId,
    first_day: FirstDay = "",
    last_day: LastDay = "",
    engine: OnlyEngine = "",
    tag: OnlyTag = "",
    locale: OnlyLocale = "",
    query: OnlyQuery = "",
    with_closed: Annotated[
        bool, typer.Option("--all", help=tr("Also list those that are fixed or false alarms."))
    ] = False,
    out: Annotated[
        Texts, option("--out", "FILE", tr("Write the evidence and draft requests as .html or .md. Repeatable."))
    ] = None,
    language: ReportLanguage = None,
    server: Server = "",
    as_json: Json = False,
) -> None:
    from citeproof_app.cli.monitor import reports, work_list

    filters = reports.Filters(
        first_day=first_day, last_day=last_day, engine=engine, tag=tag, locale=locale, query=query
    )
    options = work_list.ListOptions(
        with_closed=with_closed, out_paths=out or (), language=language or "", as_json=as_json
    )
    work_list.show(monitor, filters, options, server)


@app.command(help=tr("Mark a wrong fact as fixed or as a false alarm, or open it again."))
def mark(
    monitor: MonitorId,
    wrong_fact: Annotated[str, typer.Argument(metavar="ID", help=tr("The id that `monitor wrong-facts` gives."))],
    status: Annotated[
        Mark, typer.Argument(metavar="fixed|false-alarm|open", help=tr("The new status."), case_sensitive=False)
    ],
    language: ReportLanguage = None,
    server: Server = "",
    as_json: Json = False,
) -> None:
    from citeproof_app.cli.monitor import work_list

    work_list.mark(monitor, wrong_fact, status, language or "", server, as_json)


@app.command("rescore", help=tr("Read the earlier answers for brands and wrong facts. No engine is asked."))
def rescore_answers(
    monitor: MonitorId,
    judge: Annotated[
        JudgeName | None,
        typer.Option(help=tr("The judge to use. Default: local, which is free."), case_sensitive=False),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help=tr("Spend on the LLM without asking."))] = False,
    background: Annotated[
        bool, typer.Option("--background", help=tr("Start the work on the --server, and return at once."))
    ] = False,
    language: ReportLanguage = None,
    server: Server = "",
    as_json: Json = False,
) -> None:
    from citeproof_app.cli.monitor import rescore

    options = rescore.Options(
        judge_name=judge, may_spend=yes, background=background, language=language or "", as_json=as_json
    )
    raise typer.Exit(rescore.start(monitor, options, server))


@app.command(help=tr("Delete a monitor with all its runs and answers."))
def delete(
    monitor: Annotated[str, typer.Argument(metavar="ID", help=tr("The monitor's id."))], server: Server = ""
) -> None:
    from citeproof_app.cli.monitor import monitors

    monitors.delete(monitor, server)
