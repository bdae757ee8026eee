"""The files that a monitor's commands write for `--out`."""

from collections.abc import Mapping
from pathlib import Path

from citeproof.gateway.v1.chart_service_pb2 import ExportFormat
from citeproof_app import files
from citeproof_app.cli import terminal
from citeproof_common.errors import invalid
from citeproof_common.messages import UserMessage
from citeproof_views.i18n import tr


def format_of(
    path: str, extensions: Mapping[ExportFormat.ValueType, str], problem: UserMessage
) -> ExportFormat.ValueType:
    """Return the format that a path's extension names, or refuse the path with `problem`."""
    for export_format, extension in extensions.items():
        if Path(path).suffix.lower() == f".{extension}":
            return export_format
    raise invalid("--out", problem)


def save(path: str, content: bytes, *, as_json: bool) -> None:
    """Write a file, and say where it is."""
    saved_path = files.write(Path(path).expanduser(), content, "--out")
    terminal.console(stderr=as_json).print(terminal.line(tr("Saved {path}", path=saved_path)), soft_wrap=True)
