"""Turning a failure into one line and an exit code."""

import re
import sys

from citeproof.gateway.v1.errors_pb2 import ERROR_REASON_NO_ENGINE
from citeproof_app.cli.terminal import without_controls
from citeproof_common.errors import (
    AlreadyExists,
    CiteproofError,
    FailedPrecondition,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    Unauthenticated,
    UntrustedCertificate,
    message_of,
)
from citeproof_common.runtime.settings import StartupError
from citeproof_views.i18n import tr, translate

# Exit codes.
FAILED = 1
BAD_INPUT = 2
UNSUPPORTED = 3
UNCHECKED = 4

# The errors that the user can put right.
_BAD_INPUT_ERRORS = (
    InvalidArgument,
    AlreadyExists,
    NotFound,
    FailedPrecondition,
    Unauthenticated,
    PermissionDenied,
    StartupError,
)
# The flag or argument that fills each field of the API.
_FLAGS_BY_FIELD = {
    "query": "QUERY",
    "id": "ID",
    "myDomain": "--domain",
    "otherDomains": "--domain",
    "myBrand": "--brand",
    "brandAliases": "--alias",
    "competitors": "--competitor",
    "engines": "--engine",
    "answers": "--answer",
    "locale": "--locale",
    "allowedDomains": "--allow-domain",
    "blockedDomains": "--block-domain",
    "models": "--model",
    "sources": "--source",
    "documents": "--source",
    "claims": "CLAIM",
    "text": "FILE",
    "file": "FILE",
    "document": "FILE",
    "judge": "--judge",
    "facts": "--facts",
    "findBrands": "--find-brands",
    "requestId": "--request-id",
    "claimsDocument": "CLAIMS",
    "claimNumbers": "--claims",
    "claimNumber": "CLAIM",
    "priorityDate": "--priority-date",
    "name": "--name",
    "accept": "--accept",
    "reject": "--reject",
    "cite": "--cite",
    "note": "--note",
    "splits": "FILE",
    "question": "QUESTION",
    "sessionId": "--session",
}
# Where a command has other flags than those above.
_FLAGS_BY_COMMAND = {
    "chart": {"documents": "FILE", "document": "REFERENCE"},
    "list": {"search": "--search", "from": "--from", "to": "--to"},
    "research": {"documents": "--file"},
    "monitor": {
        "name": "NAME",
        "content": "--queries",
        "column": "--column",
        "queries": "--queries",
        "locales": "--locale",
        "samples": "--samples",
        "cron": "--cron",
        "timeZone": "--time-zone",
        "budgetUsd": "--budget",
        "webhookUrl": "--webhook",
        "from": "--from",
        "to": "--to",
        "tag": "--tag",
        "table": "--table",
    },
}


def report(error: Exception, command: str) -> int:
    """Print an error on one line, and return the exit code for it.

    An unexpected error is a bug in citeproof. It is raised again, so that its traceback is shown.
    """
    if not isinstance(error, CiteproofError | StartupError):
        raise error
    text = translate(message_of(error))
    if isinstance(error, CiteproofError):
        if error.field:
            text = f"{_flag_for(error.field, command)}: {text}"
        if hint := _hint_for(error, command):
            text = f"{text} {hint}"
    print(f"citeproof: {without_controls(text)}", file=sys.stderr)
    return BAD_INPUT if isinstance(error, _BAD_INPUT_ERRORS) else FAILED


def _flag_for(field: str, command: str) -> str:
    """Return the flag that fills a field, such as "--answer" for "answers[0].content".

    Any other field is returned unchanged. The command's own errors give a flag as their field.
    """
    path = field.removeprefix("chart.").removeprefix("filter.")
    top_field = re.split(r"[.\[]", path)[0]
    flags = _FLAGS_BY_FIELD | _FLAGS_BY_COMMAND.get(command, {})
    return flags.get(top_field, field)


def _hint_for(error: CiteproofError, command: str) -> str:
    """Return advice that holds only on the command line, or "" if there is none."""
    if isinstance(error, Unauthenticated | PermissionDenied):
        return tr("Commands read their token from CITEPROOF_TOKEN.")
    if isinstance(error, UntrustedCertificate):
        return tr("CITEPROOF_SERVER_CA names the authority to trust.")
    if error.field == "myBrand":
        return tr("Other names go in --alias.")
    if error.reason == ERROR_REASON_NO_ENGINE and command == "analyze":
        return tr("To supply an answer, use --answer ENGINE=FILE.")
    return ""
