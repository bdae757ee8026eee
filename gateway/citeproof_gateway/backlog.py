"""What is paid for and could not be stored yet. While there is any, nothing more is bought."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from citeproof._errors import CiteproofError, NotFound, NotOwner, Unavailable
from citeproof._runtime.peer import persist

ResponseT = TypeVar("ResponseT")


class Backlog:
    def __init__(self) -> None:
        # The last failure of each write that is waiting.
        self._waiting: dict[object, Unavailable] = {}

    async def store(self, write: Callable[[], Awaitable[ResponseT]]) -> ResponseT:
        """Waits even through an internal error: to give up would drop what a later run would buy again."""

        def is_passing(error: CiteproofError) -> bool:
            if isinstance(error, Unavailable):
                self._waiting[write] = error
            return not isinstance(error, NotOwner | NotFound)

        try:
            return await persist(write, is_passing)
        finally:
            self._waiting.pop(write, None)

    def check_empty(self) -> None:
        if error := next(iter(self._waiting.values()), None):
            raise Unavailable(f"no new work is taken on until what is paid for has been stored: {error}")
