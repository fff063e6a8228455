"""A bulk rejection that a failure cuts short."""

from unittest.mock import AsyncMock

import pytest

from venire.console.rounds import bulk
from venire.console.visit import Visit
from venire.errors import RefusedError, UnavailableError


async def test_it_says_how_many_were_rejected_for_good_before_the_store_failed(monkeypatch):
    monkeypatch.setattr(bulk, "digest", lambda _envelope: "seen")
    calls = AsyncMock()
    calls.resolve.side_effect = [None, RefusedError("Settled."), None, UnavailableError("The store is down.")]
    form = {"understood": "on", "previewed": " ".join(f"{name}.seen" for name in "abcde")}
    with pytest.raises(UnavailableError, match=r"at least 2 of 5\. The store is down\."):
        await bulk.reject(Visit(calls, form))
