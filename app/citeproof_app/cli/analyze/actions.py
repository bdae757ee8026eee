"""What the commands that make, show and delete analyses do."""

import sys
import uuid
from contextlib import suppress
from dataclasses import dataclass

from citeproof import Analysis, AnalyzeRequest, CiteproofError, Client, ReanalyzeRequest
from citeproof.gateway.v1.analysis_pb2 import ANALYSIS_STATUS_COMPLETED, ANALYSIS_STATUS_FAILED
from citeproof.gateway.v1.gateway_pb2 import AnalyzeResponse
from citeproof.gateway.v1.judgment_pb2 import JUDGE_LOCAL
from citeproof_app.brand_default import analyze_with_choice, should_find_brands
from citeproof_app.cli import errors, terminal
from citeproof_app.cli.analyze import progress
from citeproof_app.cli.analyze.display import report
from citeproof_app.cli.connection import connect
from citeproof_common.messages import get_messages
from citeproof_views.analysis import all_brands
from citeproof_views.i18n import tr


@dataclass(frozen=True, kw_only=True)
class Output:
    """How an analysis is printed, as --json and --full chose."""

    as_json: bool = False
    full: bool = False

    def print(self, analysis: Analysis) -> None:
        if self.as_json:
            terminal.print_json(AnalyzeResponse(analysis=analysis))
        else:
            terminal.console().print(report(analysis, full=self.full, narrow=terminal.is_narrow()))


def exit_code(analysis: Analysis) -> int:
    return errors.FAILED if analysis.status == ANALYSIS_STATUS_FAILED else 0


def analyze(request: AnalyzeRequest, find_brands: bool | None, server: str, output: Output) -> int:
    """Run and print an analysis, and return the exit code. `find_brands` is None if no flag chose."""
    with connect(server) as client:
        analysis = run_analysis(client, request, find_brands, quietly=output.as_json)
        output.print(analysis)
        if find_brands is None and not output.as_json:
            offer_brands(analysis)
    return exit_code(analysis)


def run_analysis(
    client: Client, request: AnalyzeRequest, find_brands: bool | None, *, quietly: bool = False
) -> Analysis:
    """Return the finished analysis, and show its progress meanwhile unless `quietly` is set."""
    # The analysis is started in the background and then followed, so that its id and engines are known at once.
    request.request_id = request.request_id or uuid.uuid4().hex
    request.background = True
    started = analyze_with_choice(client, request, find_brands)
    request.background = False
    has_progress = started.pending_engines or request.verify or request.find_brands or request.facts
    try:
        _warn_of_llm_cost(client, request)
        if quietly or not has_progress:
            return client.analyze(request)
        return progress.follow(started.engines, client.analyze_stream(request), last_stage=_last_stage(request))
    except KeyboardInterrupt:
        stored = tr("The answers on their way are paid for, so they will be stored:")
        leave = tr("If this command is still waiting for them, Ctrl-C again leaves at once.")
        print(f"\n{stored}\n  citeproof show {started.id}\n{leave}", file=sys.stderr)
        raise


def reanalyze(request: ReanalyzeRequest, find_brands: bool | None, server: str, output: Output) -> int:
    """Score stored answers again, print the analysis, and return the exit code."""
    with connect(server) as client:
        if find_brands is None:
            _find_missing_brands(client, request)
        else:
            request.find_brands = find_brands
        if (request.find_brands or request.facts) and not request.judge:
            # Text that was kept on this machine stays here.
            request.judge = client.get_analysis_inputs(request.id).judge
        _warn_of_llm_cost(client, request)
        analysis = client.reanalyze(request)
        output.print(analysis)
    return exit_code(analysis)


def show(analysis_id: str, server: str, output: Output) -> None:
    with connect(server) as client:
        analysis = client.get_analysis(analysis_id, score_for_monitor=True)
    output.print(analysis)
    if not output.as_json:
        offer_brands(analysis)


def delete(analysis_id: str, server: str) -> None:
    with connect(server) as client:
        client.delete_analysis(analysis_id)
    print(tr("Deleted {id}", id=analysis_id))


def offer_brands(analysis: Analysis) -> None:
    """Print the command that adds brands and a fact check to an analysis which lacks its brands."""
    if analysis.status != ANALYSIS_STATUS_COMPLETED or not all_brands.are_missing(analysis):
        return
    offer = tr("To add every brand and its stance, and a fact check if you give a file, with no engine asked:")
    command = f"citeproof reanalyze {analysis.id} --find-brands [--facts FILE]"
    terminal.console().print(f"\n{offer}\n  {command}", style="dim")


def _find_missing_brands(client: Client, request: ReanalyzeRequest) -> None:
    """Have a reanalysis find the brands, if that is the default and some answer lacks them."""
    if not should_find_brands(None, client) or not all_brands.are_missing(client.get_analysis(request.id)):
        return
    request.find_brands = True
    if not (request.judge or request.verify or request.facts):
        request.judge = JUDGE_LOCAL  # nobody asked for a judge, so the command stays free


def _warn_of_llm_cost(client: Client, request: AnalyzeRequest | ReanalyzeRequest) -> None:
    """Say so if an LLM is paid to find the brands or to check the facts."""
    if request.judge == JUDGE_LOCAL or not (request.find_brands or request.facts):
        return
    with suppress(CiteproofError):
        estimate = client.estimate_analysis([], find_brands=request.find_brands, has_facts=bool(request.facts))
        terminal.print_warnings(get_messages(estimate, "warnings"))


def _last_stage(request: AnalyzeRequest) -> str:
    if request.verify or request.facts:
        return tr("judging each statement")
    return tr("finding the brands") if request.find_brands else tr("checking cited pages")
