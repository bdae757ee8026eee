"""Honouring robots.txt, as RFC 9309 describes."""

import asyncio
from functools import partial

from protego import Protego

from citeproof_provider.pages.memo import Memo
from citeproof_provider.pages.opener import MAX_REDIRECTS, Opener, Unopened

_AGENT = "citeproof"
_MAX_BYTES = 500 * 1024


class Robots:
    def __init__(self, opener: Opener, seconds: float) -> None:
        self._opener = opener
        self._rules: Memo[Protego | None] = Memo(seconds=seconds, size=500)

    async def close(self) -> None:
        await self._rules.close()

    async def require_leave(self, url: str) -> None:
        """Raises `Unopened` unless the site lets citeproof open `url`."""
        origin = self._opener.admit(url).origin
        rules = await self._rules.get(origin, partial(self._fetch, f"{origin}/robots.txt"))
        if rules and not rules.can_fetch(url, _AGENT):
            raise Unopened("robots.txt disallows it")

    async def _fetch(self, url: str) -> Protego | None:
        for _ in range(MAX_REDIRECTS + 1):
            reply = await self._opener.request("GET", url, _MAX_BYTES)
            if not reply.location:
                break
            url = reply.location
        if reply.status >= 500 or reply.status == 429:
            raise Unopened(f"robots.txt could not be read (HTTP {reply.status})")
        return await asyncio.to_thread(Protego.parse, reply.body.decode("utf-8-sig", "replace")) if reply.body else None
