import pytest

from citeproof_judgment.library.library import Library
from tests.gateway.conftest import address, apart, client
from tests.support.scripted_judge import ScriptedJudge

__all__ = ["address", "apart", "client"]


@pytest.fixture
def judge(monkeypatch):
    async def no_embedding(*_):
        return None, []

    # Adding a document to the library would load a model to index it.
    monkeypatch.setattr(Library, "_try_to_embed", no_embedding)
    scripted = ScriptedJudge(monkeypatch)
    yield scripted
    scripted.gate.set()
