"""Turning a vendor's offsets into code points, and moving them onto their text when they drift."""

from collections.abc import Iterable

# Drift is a few characters. The bound keeps a body full of wrong offsets from costing quadratic time.
_MAX_DRIFT = 10_000
_UNIT_BYTES = {"utf-8": 1, "utf-16-le": 2}


def code_points(text: str, offsets: Iterable[int], encoding: str) -> dict[int, int]:
    """The code point at each offset, counted in `encoding`'s units. One inside a character means its start."""
    data, unit = text.encode(encoding), _UNIT_BYTES[encoding]
    found, bytes_read, characters_read = {}, 0, 0
    for offset in sorted(set(offsets)):
        piece = data[bytes_read : offset * unit].decode(encoding, errors="ignore")
        bytes_read += len(piece.encode(encoding))
        characters_read += len(piece)
        found[offset] = characters_read
    return found


def nearest(text: str, wanted: str, around: int) -> tuple[int, int] | None:
    """The range of the occurrence of `wanted` that starts closest to `around`."""
    if text.startswith(wanted, around):
        return around, around + len(wanted)
    before = text.rfind(wanted, max(around - _MAX_DRIFT, 0), around + len(wanted))
    after = text.find(wanted, around, around + _MAX_DRIFT + len(wanted))
    start = min((each for each in (before, after) if each >= 0), key=lambda each: abs(each - around), default=None)
    return None if start is None else (start, start + len(wanted))
