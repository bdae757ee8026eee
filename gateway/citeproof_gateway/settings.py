"""The gateway's settings."""

from citeproof._runtime.settings import PROVIDER_ADDRESS, Address, Settings


class GatewaySettings(Settings):
    provider_address: Address = PROVIDER_ADDRESS
    citation_address: Address = "127.0.0.1:50053"
    judgment_address: Address = "127.0.0.1:50054"
    persistence_address: Address = "127.0.0.1:50055"
