"""Checks that the requests of every job share."""

from collections.abc import Sized

from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

from citeproof._errors import invalid

MAX_MESSAGE_BYTES = 64 * 2**20


def at_most(limit: int, unit: str, value: Sized, field: str) -> None:
    if len(value) > limit:
        raise invalid(field, f"has {len(value):,} {unit}; the limit is {limit:,}")


def check_id(record_id: str) -> None:
    if not record_id:
        raise invalid("id", "is empty")


def check_request_id(request_id: str) -> None:
    at_most(200, "characters", request_id, "requestId")


def check_enum(kind: object, value: int, field: str) -> None:
    assert isinstance(kind, EnumTypeWrapper)
    if value not in kind.values():
        raise invalid(field, f"must be one of {', '.join(kind.keys()[1:])}")
