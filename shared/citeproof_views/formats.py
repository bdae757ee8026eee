"""How numbers and times are written, wherever they are shown."""

from datetime import UTC, tzinfo

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from citeproof_views.i18n import tr

# What stands in place of a figure that has no value.
NO_VALUE = "–"


def usd(cost: float) -> str:
    """Return a cost, such as "$1.25". A small one gets a third decimal, as in "$0.004"."""
    if cost == 0 or cost >= 0.1:
        return f"${cost:,.2f}"
    if cost >= 0.001:
        return f"${cost:.3f}"
    return "<$0.001"


def exact_usd(amount: float) -> str:
    """Return a limit, or what is spent against one, such as "$0.0125". Rounding could hide which is larger."""
    dollars, fraction = f"{amount:,.6f}".split(".")
    digits = fraction.rstrip("0")
    return f"${dollars}.{digits:0<2}" if digits else f"${dollars}"


def seconds(milliseconds: float) -> str:
    """Return a duration such as "1.2 s"."""
    return tr("{seconds} s", seconds=f"{milliseconds / 1000:.1f}")


def date_and_time(moment: Timestamp, zone: tzinfo | None) -> str:
    """Return a time with its zone, such as "2031-03-14 09:00 KST". Without a `zone`, it is this machine's.

    The year comes first in both languages, as it does in the dates that people type into filters.
    """
    return f"{moment.ToDatetime(UTC).astimezone(zone):%Y-%m-%d %H:%M %Z}"


def two_decimals(score: float) -> str:
    """Return a score or a confidence, which runs from 0 to 1."""
    return f"{score:.2f}"


def percent(rate: float) -> str:
    """Return a rate that runs from 0 to 100 as a whole percentage."""
    return f"{rate:.0f}%"


def ordinal(number: int) -> str:
    """Return a place in an order, such as "2nd" or "11th"."""
    last_digit = 0 if number % 100 in (11, 12, 13) else number % 10
    if last_digit == 1:
        return tr("{number}st", number=number)
    if last_digit == 2:
        return tr("{number}nd", number=number)
    if last_digit == 3:
        return tr("{number}rd", number=number)
    return tr("{number}th", number=number)


def optional_percent(record: Message, field: str) -> str:
    """Return an optional rate as a whole percentage, or a dash if the rate is unset."""
    return percent(getattr(record, field)) if record.HasField(field) else NO_VALUE
