"""An analysis's fact check, in a terminal."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof_app.cli.analyze.sources import more_hint
from citeproof_app.cli.analyze.styles import marked_entry, styled_text
from citeproof_app.cli.terminal import line
from citeproof_views.analysis import facts
from citeproof_views.i18n import tr

_MAX_WRONG_FACTS = 12


def facts_section(analysis: pb.Analysis, *, full: bool) -> Group | None:
    """Return the wrong facts, or every check with `full`, and then their tally. None if there was no fact check."""
    scope = facts.scope(analysis)
    if not scope:
        return None
    listed = [check for check in facts.checks(analysis) if full or check.is_wrong]
    shown = listed if full else listed[:_MAX_WRONG_FACTS]
    parts: list[RenderableType] = [_entry(check) for check in shown]
    if len(shown) < len(listed):
        parts.append(more_hint(len(listed) - len(shown), analysis))
    if tally := facts.tally(analysis.summary):
        parts.append(Text(" · ").join(map(styled_text, tally)))
    parts.append(line(scope, "dim"))
    if facts.needs_pages_read(analysis):
        hint = tr("To trace wrong facts to their pages, run: citeproof reanalyze {id} --verify", id=analysis.id)
        parts.append(line(hint, "yellow"))
    return Group(*parts)


def _entry(check: facts.Check) -> Table:
    lines = [styled_text(check.verdict), Text.assemble(line(check.engine, "cyan"), ": ", line(check.sentence, "bold"))]
    if check.wrong_part:
        lines.append(line(check.wrong_part, "dim"))
    if check.quote:
        lines += [line(f"{tr('Your facts say:')} “{check.quote}”"), _source_line(check.source)]
    if check.origin:
        lines.append(Text.assemble(line(check.origin, "bold"), " ", line(check.origin_explanation)))
    for page in check.pages:
        lines += [line(f"“{page.quote}”"), _source_line(page.url, page.position)]
    return marked_entry(check.verdict, lines)


def _source_line(*parts: str) -> Text:
    return Text.assemble("  ", line(", ".join(filter(None, parts)), "dim"))
