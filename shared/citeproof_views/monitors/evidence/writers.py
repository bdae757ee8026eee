"""Writing an evidence file's blocks as Markdown, or as one HTML file that loads nothing else."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import assert_never

from citeproof_views.file_templates import templates_in
from citeproof_views.i18n import current_language
from citeproof_views.monitors.evidence.blocks import Block, Details, Heading, Letter, Link, Paragraph
from citeproof_views.safe_text import as_markdown

_TEMPLATES = templates_in(Path(__file__).parent)
_TEMPLATES.tests |= {
    "heading": lambda block: isinstance(block, Heading),
    "paragraph": lambda block: isinstance(block, Paragraph),
    "details": lambda block: isinstance(block, Details),
}


def as_html_file(blocks: Sequence[Block]) -> str:
    """Return a page that is fit to print."""
    return _TEMPLATES.get_template("page.html").render(blocks=blocks, language=current_language())


def as_markdown_file(blocks: Iterable[Block]) -> str:
    """Return Markdown in which no one's text is markup or a link."""
    return "\n\n".join(_markdown(block) for block in blocks) + "\n"


def _markdown(block: Block) -> str:
    match block:
        case Heading():
            return f"{'#' * block.level} {as_markdown(block.text)}"
        case Paragraph():
            return f"**{as_markdown(block.text)}**" if block.is_notice else as_markdown(block.text)
        case Details():
            return "\n".join(_list_item(label, lines) for label, lines in block.lines_by_label.items() if lines)
        case Letter():
            # Two spaces at the end of a line keep the line break.
            paragraphs = ["  \n".join(f"> {as_markdown(line)}" for line in lines) for lines in block.paragraphs]
            return "\n>\n".join(paragraphs)
        case _:
            assert_never(block)


def _list_item(label: str, lines: Sequence[str | Link]) -> str:
    texts = [as_markdown(line.url if isinstance(line, Link) else line) for line in lines]
    if len(texts) == 1:
        return f"- **{label}**: {texts[0]}"
    return "\n".join([f"- **{label}**", *(f"  - {text}" for text in texts)])
