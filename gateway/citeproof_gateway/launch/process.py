"""Setting a process up to run services."""

import asyncio
import sys
from contextlib import suppress

if sys.platform == "win32":

    def new_event_loop() -> asyncio.AbstractEventLoop:
        return asyncio.new_event_loop()

    def allow_many_sockets() -> None:
        """Windows has no such limit."""

else:
    import resource

    import uvloop

    def new_event_loop() -> asyncio.AbstractEventLoop:
        return uvloop.new_event_loop()

    def allow_many_sockets() -> None:
        """Each waiting caller holds a socket per engine, and the usual limit is 1,024 or 256."""
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else hard
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
