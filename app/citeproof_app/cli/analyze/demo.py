"""`citeproof demo`: a first analysis with nothing to type."""

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.text import Text

from citeproof import Analysis, AnalyzeRequest, Client, Document, ReanalyzeRequest
from citeproof_app import examples
from citeproof_app.cli import terminal
from citeproof_app.cli.analyze import display
from citeproof_app.cli.analyze.actions import Output, exit_code, offer_brands, run_analysis
from citeproof_app.cli.analyze.brands import brands_section
from citeproof_app.cli.analyze.facts import facts_section
from citeproof_app.cli.connection import connect
from citeproof_common.messages import msg
from citeproof_views.i18n import tr, translate

_ANALYZE = 'citeproof analyze "QUESTION" --domain YOUR.SITE --brand NAME'
_NEXT_COMMANDS = {
    f"{_ANALYZE} --answer chatgpt=pasted.md": msg("needs no key"),
    f"{_ANALYZE} --verify": msg("asks the engines"),
    f"{_ANALYZE} --verify --facts prices.pdf": msg("traces wrong facts"),
    'citeproof verify "CLAIM" --source FILE_OR_URL': msg("needs no key"),
    "citeproof monitor example": msg("tracking, no key"),
    "citeproof chart example": msg("patent claims, no key"),
    "citeproof research example": msg("papers, no key"),
    "citeproof doctor": msg("says which keys to set"),
}


def run_demo(made_up: bool, server: str) -> int:
    """Ask the engines that have a key, or else show the made-up examples. Return the exit code."""
    with connect(server) as client:
        engines = [] if made_up else client.diagnose().default_engines
        if engines:
            title = tr("Live: asking {engines}, which costs a few cents each", engines=", ".join(engines))
            analyses = [_show_analysis(client, examples.live(), title, find_brands=None)]
            offer_brands(analyses[0])
        else:
            analyses = _show_made_up_examples(client)
    terminal.console().print(_next_steps(), soft_wrap=True)
    return max(exit_code(analysis) for analysis in analyses)


def _show_made_up_examples(client: Client) -> list[Analysis]:
    title = tr("Made-up example: no engine gave these answers, the companies do not exist, and no URL is opened")
    analyses = [_show_analysis(client, request, title, find_brands=False) for request in examples.made_up()]

    # Judging comes last, so that a newcomer has something to read while the models are downloaded.
    _print_title(
        tr(
            "Who is recommended, and is it true? The answers above are now read for all their brands, and judged "
            "against a made-up fact sheet and made-up copies of their pages. "
            "The first time, the local judge fetches its models (5.1 GB); Ctrl-C skips this."
        )
    )
    for analysis, language in zip(analyses, examples.LANGUAGES, strict=True):
        _show_verdicts(client, analysis, examples.facts(language))
    return analyses


def _show_analysis(client: Client, request: AnalyzeRequest, title: str, *, find_brands: bool | None) -> Analysis:
    _print_title(title)
    analysis = run_analysis(client, request, find_brands)
    Output().print(analysis)
    terminal.console().print()
    return analysis


def _show_verdicts(client: Client, analysis: Analysis, facts: Document) -> None:
    with terminal.console(stderr=True).status(tr("judging each statement")):
        judged = client.reanalyze(ReanalyzeRequest(id=analysis.id, verify=True, find_brands=True, facts=[facts]))
    sections: list[RenderableType | None] = [
        terminal.line(judged.query, "bold"),
        display.headline_section(judged),
        facts_section(judged, full=False),
        brands_section(judged, full=False, narrow=terminal.is_narrow()),
        display.statements_section(judged, full=False),
        display.problems_section(judged),
    ]
    terminal.console().print(Group(display.with_blank_lines(sections), ""))


def _print_title(title: str) -> None:
    terminal.console().print(Group(Rule(style="dim"), Text(title, "yellow"), ""))


def _next_steps() -> str:
    width = max(len(command) for command in _NEXT_COMMANDS)
    commands = [f"  {command:{width}}   # {translate(note)}" for command, note in _NEXT_COMMANDS.items()]
    opening = tr("Next, with your own question (in a checkout, first: . .venv/bin/activate):")
    closing = tr("Or use it in a browser: run `make serve` (or `citeproof serve`), and open http://127.0.0.1:8051")
    return "\n".join([opening, *commands, "", closing])
