from tests.gateway.conftest import address, client

__all__ = ["address", "client"]
