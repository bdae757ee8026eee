"""A page's identity."""

from typing import NamedTuple


class PageKey(NamedTuple):
    """Equal for every spelling of one page: no scheme, "www.", escapes, trailing slash or parameter order."""

    host: str
    port: str
    path: tuple[str, ...]
    query: tuple[tuple[str, str], ...]

    def parameter(self, name: str) -> str:
        return next((value for key, value in self.query if key == name), "")


def is_within(host: str, parent: str) -> bool:
    return host == parent or host.endswith(f".{parent}")
