import pytest

from citeproof_app.launch.embedded import embedded
from citeproof_judgment.library.library import Library
from tests.gateway.conftest import address, apart, client
from tests.support.scripted_judge import ScriptedJudge

__all__ = ["address", "apart", "client"]


@pytest.fixture
def address_for_one_test(web, tmp_path_factory):
    """For a module in which some tests run the services themselves.

    A process has one set of queues, so those tests would shut down the queues of a gateway that the module shares.
    """
    with embedded(web.settings() | {"CITEPROOF_HOME": str(tmp_path_factory.mktemp("home"))}) as bound:
        yield bound


@pytest.fixture
def judge(monkeypatch):
    async def no_embedding(*_):
        return None, []

    # Adding a document to the library would load a model to index it.
    monkeypatch.setattr(Library, "_try_to_embed", no_embedding)
    scripted = ScriptedJudge(monkeypatch)
    yield scripted
    scripted.gate.set()
