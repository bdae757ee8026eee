"""Counting and timing the calls of a function, for services that run in this process."""

import time
from collections import Counter, defaultdict
from typing import Any
from unittest.mock import patch

counts, seconds = Counter[str](), defaultdict[str, float](float)


def counted(owner: Any, name: str) -> Any:
    original = getattr(owner, name)

    def call(*arguments: Any) -> Any:
        counts[name] += 1
        started = time.monotonic()
        try:
            return original(*arguments)
        finally:
            seconds[name] += time.monotonic() - started

    return patch.object(owner, name, call)


def start_afresh() -> None:
    counts.clear()
    seconds.clear()
