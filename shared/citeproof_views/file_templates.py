"""The Jinja set-up of the HTML files that are exported."""

from pathlib import Path

import jinja2

from citeproof_views.safe_text import printable_value


def templates_in(folder: Path) -> jinja2.Environment:
    """Return a folder's templates. They escape every value, and refuse an undefined one."""
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        finalize=printable_value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
