"""What goes into the queues, and what is known of it there. Apart from them, since DBOS is slow to import."""

from typing import Any, NamedTuple


class Task(NamedTuple):
    id: str
    queue: str
    handler: str
    arguments: tuple[str | int, ...]


class State(NamedTuple):
    is_waiting: bool
    is_done: bool
    output: Any
