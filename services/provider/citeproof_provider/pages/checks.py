"""Finding whether cited links are alive, and where they lead."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Collection, Sequence
from functools import partial

from citeproof.gateway.v1.analysis_pb2 import URL_CHECK_ALIVE, URL_CHECK_DEAD, URL_CHECK_UNCHECKED
from citeproof.provider.v1.provider_pb2 import Link, LinkCheck
from citeproof_provider.memo import Memo
from citeproof_provider.pages.opener import MAX_REDIRECTS, Opener, Reply, Unopened
from citeproof_provider.pages.robots import Robots

CACHE_SECONDS = 600
_MAX_LINKS = 500
_GONE = (404, 410)
# What a redirect adds to a page that may be cited by itself too.
_TAGS = re.compile(r"(?:[?&]utm_[^&#]*+)*+(?:#.*)?$")


class LinkChecker:
    def __init__(self, opener: Opener, closed_vendors: Collection[str]) -> None:
        """A link is not opened when only `closed_vendors` gave it."""
        self._opener = opener
        self._closed_vendors = frozenset(closed_vendors)
        self.robots = Robots(opener, CACHE_SECONDS)
        self._replies: Memo[Reply] = Memo(seconds=CACHE_SECONDS, size=10_000)

    async def close(self) -> None:
        await self._replies.close()
        await self.robots.close()
        await self._opener.close()

    async def check(self, links: Sequence[Link], seconds: float | None) -> list[LinkCheck]:
        checks, tasks = [], list[asyncio.Task[object]]()
        for link in links:
            refusal = self.refusal(link, len(tasks))
            checks.append(LinkCheck(url=link.url, result=URL_CHECK_UNCHECKED, detail=refusal or "timed out"))
            if not refusal:
                tasks.append(asyncio.create_task(self.follow(link, checks[-1], self._probed)))
        try:
            if tasks:
                await asyncio.wait(tasks, timeout=seconds)
        finally:
            for task in tasks:
                task.cancel()
        return checks

    def refusal(self, link: Link, opened: int) -> str:
        """Why a link is not tried after `opened` others; else empty."""
        if link.vendors and self._closed_vendors.issuperset(link.vendors):
            return "not opened (CITEPROOF_GEMINI_OPEN_LINKS is off)"
        if opened >= _MAX_LINKS:
            return f"not opened (more than {_MAX_LINKS} links)"
        try:
            self._opener.admit(link.url)
        except Unopened as error:
            return str(error)
        return ""

    async def follow(self, link: Link, check: LinkCheck, fetch: Callable[[str], Awaitable[Reply]]) -> Reply | None:
        """The reply of a page that is alive.

        Fills in `check` as it goes, so that a link which runs out of time still shows where it leads.
        """
        url, is_page, visited = link.url, not link.indirect, set[str]()
        try:
            for _ in range(MAX_REDIRECTS + 1):
                # Without its tags, unless the site has just insisted on them.
                untagged = _TAGS.sub("", url)
                url = url if untagged in visited else untagged
                visited.add(url)
                if is_page:
                    await self.robots.require_leave(url)
                reply = await fetch(url)
                if not reply.location:
                    break
                url, is_page = reply.location, True
                check.redirects.append(url)
            else:
                raise Unopened("too many redirects")
        except Unopened as error:
            check.result = URL_CHECK_DEAD if error.gone and is_page else URL_CHECK_UNCHECKED
            check.detail = str(error)
            return None
        if not is_page:  # an expired redirect link says nothing of its page
            check.detail = f"the redirect link leads nowhere (HTTP {reply.status})"
        elif reply.status in _GONE:
            check.result, check.detail = URL_CHECK_DEAD, f"HTTP {reply.status}"
        elif reply.status // 100 == 2:
            check.result, check.detail = URL_CHECK_ALIVE, ""
        else:
            check.detail = f"HTTP {reply.status}"
        return reply if check.result == URL_CHECK_ALIVE else None

    async def _probed(self, url: str) -> Reply:
        return await self._replies.get(url, partial(self._probe, url))

    async def _probe(self, url: str) -> Reply:
        """HEAD spares the site a page, but many servers get it wrong, so only good news is taken from it."""
        try:
            reply = await self._opener.request("HEAD", url)
            if reply.location or reply.status // 100 == 2:
                return reply
        except Unopened as error:
            if error.gone:
                raise
        return await self._opener.request("GET", url)
