"""One exception tree for services and clients, and its form on the wire."""

import re
from collections.abc import Iterable
from datetime import timedelta
from typing import ClassVar

import grpc
from google.rpc import error_details_pb2, status_pb2

from citeproof.gateway.v1 import errors_pb2 as reasons

_DETAILS_KEY = "grpc-status-details-bin"
# A status travels in headers, which peers cap at 8 KiB, and Korean triples in size there.
_MAX_MESSAGE_CHARACTERS = 450
# By the words of gRPC's own report of a failed connection.
_HINTS = {
    "verify.failed|not in peer cert|verification check": "its certificate is expired, untrusted or for another name",
    "wrong.version": "it does not use TLS",
    "ssl|tls|socket closed|reset by peer": "it hung up. Has it stopped, or does it want TLS or another certificate?",
}
_TOO_LARGE = re.compile(r"message larger than max \((\d+) vs\. (\d+)\)")


class CiteproofError(Exception):
    """A call failed. `reason` is an ErrorReason, and `field` the request's field at fault, if any."""

    code: grpc.StatusCode = grpc.StatusCode.INTERNAL
    default_reason: ClassVar[reasons.ErrorReason.ValueType] = reasons.ERROR_REASON_UNSPECIFIED

    def __init__(
        self,
        message: str,
        *,
        reason: reasons.ErrorReason.ValueType | None = None,
        field: str = "",
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.reason = self.default_reason if reason is None else reason
        self.field = field


class InvalidArgument(CiteproofError):
    """The request is at fault. Nothing was paid for."""

    code = grpc.StatusCode.INVALID_ARGUMENT
    default_reason = reasons.ERROR_REASON_INVALID_FIELD


class NotFound(CiteproofError):
    """No record has that id."""

    code = grpc.StatusCode.NOT_FOUND
    default_reason = reasons.ERROR_REASON_NO_SUCH_RECORD


class AlreadyExists(CiteproofError):
    """The request id was used with another request."""

    code = grpc.StatusCode.ALREADY_EXISTS
    default_reason = reasons.ERROR_REASON_REQUEST_ID_REUSED


class FailedPrecondition(CiteproofError):
    """The request is sound, but something has to happen first."""

    code = grpc.StatusCode.FAILED_PRECONDITION


class Unavailable(CiteproofError):
    """A service or the database can't be reached. Safe to repeat with a request id."""

    code = grpc.StatusCode.UNAVAILABLE
    default_reason = reasons.ERROR_REASON_SERVICE_UNAVAILABLE


class DeadlineExceeded(CiteproofError):
    """The call's time ran out. Work that it started goes on."""

    code = grpc.StatusCode.DEADLINE_EXCEEDED


class Unimplemented(CiteproofError):
    """The server's release can't do that."""

    code = grpc.StatusCode.UNIMPLEMENTED
    default_reason = reasons.ERROR_REASON_NOT_BUILT


class Unauthenticated(CiteproofError):
    """The token is missing, unknown or revoked."""

    code = grpc.StatusCode.UNAUTHENTICATED
    default_reason = reasons.ERROR_REASON_BAD_TOKEN


class ResourceExhausted(CiteproofError):
    """A limit was reached. `retry_after` is the seconds to wait, if waiting helps."""

    code = grpc.StatusCode.RESOURCE_EXHAUSTED


class NotOwner(CiteproofError):
    """The work was taken over or deleted. Between services only."""

    code = grpc.StatusCode.ABORTED


_BY_CODE = {kind.code: kind for kind in CiteproofError.__subclasses__()}


def invalid(field: str, problem: str) -> InvalidArgument:
    return InvalidArgument(f"{field}: {problem}", field=field)


def quoted(value: str) -> str:
    """Someone else's text, made short and inert enough to stand in a message."""
    return repr(value if len(value) <= 60 else value[:60] + "…")


def to_status(error: CiteproofError) -> tuple[grpc.StatusCode, str, tuple[tuple[str, bytes], ...]]:
    """The code, message and trailing metadata that report `error`."""
    message = str(error)[:_MAX_MESSAGE_CHARACTERS]
    status = status_pb2.Status(code=error.code.value[0], message=message)
    if error.reason:
        metadata = {"field": error.field} if error.field else {}
        name = reasons.ErrorReason.Name(error.reason)
        status.details.add().Pack(error_details_pb2.ErrorInfo(reason=name, domain="citeproof", metadata=metadata))
    if error.retry_after is not None:
        status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay=timedelta(seconds=error.retry_after)))
    return error.code, message, ((_DETAILS_KEY, status.SerializeToString()),)


def from_status(
    code: grpc.StatusCode, message: str, trailers: Iterable[tuple[str, str | bytes]], peer: str
) -> CiteproofError:
    """The error that a failed call to `peer` (such as "the gateway at HOST:PORT") stands for."""
    info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    for key, value in trailers:
        if key == _DETAILS_KEY and isinstance(value, bytes):
            for detail in status_pb2.Status.FromString(value).details:
                detail.Unpack(info)
                detail.Unpack(retry)
    if not info.reason and code == grpc.StatusCode.UNAVAILABLE:
        hint = next(
            (hint for words, hint in _HINTS.items() if re.search(words, message, re.IGNORECASE)), "is it running?"
        )
        message = f"{peer} can't be reached; {hint}"
    elif code == grpc.StatusCode.DEADLINE_EXCEEDED:
        message = f"{peer} did not answer in time"
    elif code == grpc.StatusCode.RESOURCE_EXHAUSTED and (sizes := _TOO_LARGE.search(message)):
        message = f"the message has {int(sizes[1]):,} bytes; the limit is {int(sizes[2]) / 2**20:g} MiB"
    reason = dict(reasons.ErrorReason.items()).get(info.reason)
    error = _BY_CODE.get(code, CiteproofError)(message, reason=reason, field=info.metadata.get("field", ""))
    error.code = code
    if retry.HasField("retry_delay"):
        error.retry_after = retry.retry_delay.ToTimedelta().total_seconds()
    return error
