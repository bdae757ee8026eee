"""Caching verdicts in persistence, so that a statement that comes again with the same pages costs nothing."""

import hashlib
import json
import logging
from collections.abc import Collection
from pathlib import Path

import citeproof_common.text
import citeproof_judgment
from citeproof.gateway.v1.judgment_pb2 import Judgment
from citeproof.persistence.v1.persistence_pb2 import GetVerdictsRequest, Key, SaveVerdictsRequest
from citeproof_common.errors import CiteproofError
from citeproof_common.runtime.peer import persistence_peer
from citeproof_common.runtime.settings import Environment
from citeproof_judgment.pipeline.claim_state import ClaimState

# Judging goes on without the cache if persistence is slow or away.
_TIMEOUT_SECONDS = 5
_log = logging.getLogger(__name__)


class VerdictCache:
    def __init__(self, environment: Environment) -> None:
        self._store = persistence_peer(environment)

    async def close(self) -> None:
        await self._store.close()

    async def get(self, workspace: str, digests: Collection[str]) -> dict[str, Judgment]:
        """Return the cached judgments among these digests."""
        request = GetVerdictsRequest(workspace=workspace, digests=digests)
        try:
            return dict((await self._store.call(self._store.rpc.GetVerdicts, request, _TIMEOUT_SECONDS)).verdicts)
        except CiteproofError as error:
            _log.warning("Kept verdicts could not be read: %s", error)
            return {}

    async def save(self, record: Key, verdicts: dict[str, Judgment]) -> None:
        """Cache judgments by digest. They are deleted with the analysis or research that `record` names."""
        request = SaveVerdictsRequest(record=record, verdicts=verdicts)
        try:
            await self._store.call(self._store.rpc.SaveVerdicts, request, _TIMEOUT_SECONDS)
        except CiteproofError as error:
            _log.warning("Verdicts could not be kept: %s", error)


def digest_of(state: ClaimState, judge: str) -> str:
    """Return a digest of all that a verdict depends on. `judge` names the judge and its mode."""
    statement = [state.claim, state.subject, state.as_written, [clause.reading for clause in state.given]]
    purpose = [state.is_fact_check, state.is_against_facts]
    pages = [source.index.digest for source in state.sources]
    content = json.dumps([_CODE_VERSION, judge, purpose, statement, state.brands.digest, pages])
    return hashlib.sha256(content.encode()).hexdigest()


def _code_version() -> str:
    """Digest the judging code, its rules and its models' revisions, so that no change to them can be forgotten."""
    digest = hashlib.sha256()
    for folder in (Path(citeproof_judgment.__file__).parent, Path(citeproof_common.text.__file__).parent):
        for path in sorted(path for path in folder.rglob("*") if path.suffix in (".py", ".json", ".txt")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


# Taken on import, since an upgrade may replace the files under a running service.
_CODE_VERSION = _code_version()
