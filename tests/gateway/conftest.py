import pytest

from citeproof import Client
from citeproof_gateway.launch.embedded import embedded


@pytest.fixture(scope="module")
def address(fake_web, tmp_path_factory):
    with embedded(fake_web.settings() | {"CITEPROOF_HOME": str(tmp_path_factory.mktemp("home"))}) as bound:
        yield bound


@pytest.fixture
def client(address):
    with Client(address, timeout=60) as connected:
        yield connected
