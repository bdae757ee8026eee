"""A chart as one HTML file that loads nothing else."""

from pathlib import Path

from citeproof_views.charts.claims import claim_heading
from citeproof_views.charts.exports.colours import FILLS
from citeproof_views.charts.references import reference_header
from citeproof_views.charts.view import ChartView
from citeproof_views.file_templates import templates_in
from citeproof_views.i18n import current_language, tr_in_context

_TEMPLATES = templates_in(Path(__file__).parent)
_TEMPLATES.globals |= {
    "tr_in_context": tr_in_context,
    "claim_heading": claim_heading,
    "reference_header": reference_header,
    "fills": FILLS,
}


def write(view: ChartView) -> bytes:
    page = _TEMPLATES.get_template("page.html").render(view=view, chart=view.chart, language=current_language())
    return page.encode()
