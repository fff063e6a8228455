"""The settings of sidecar.toml."""

from pathlib import Path

from pydantic import PositiveInt

from venire.agents.chat_settings import ChatSettings
from venire.logs import Level
from venire.settings import Seconds
from venire.transport.addresses import Address, Addresses, LocalAddress
from venire.transport.credentials import CredentialFiles
from venire.validation import Name


class SidecarSettings(CredentialFiles):
    member: Name
    coordinator: Addresses = "127.0.0.1:7400"
    local: LocalAddress = "127.0.0.1:7410"
    peer: Address = "127.0.0.1:7411"
    health: Address = "127.0.0.1:7412"
    token_file: Path = Path("token")
    strict: bool = False
    single_threaded: bool = False
    max_open_queries: PositiveInt = 1024
    drain_s: Seconds = 25.0
    handover_s: Seconds = 0.0
    log_level: Level = "info"
    agent: ChatSettings | None = None  # without it, the agent connects through the callback
