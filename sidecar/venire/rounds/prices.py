"""What tokens cost, by the policy's [[price]] entries."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import Field

from venire.attest.ballot import Ballot
from venire.attest.confirmation import Confirmation
from venire.limits import MAX_LABEL_CHARS, MAX_PRICE
from venire.names import EVERYONE, admits
from venire.validation import Strict

_PER_TOKENS = 1_000_000
_Rate = Annotated[float, Field(ge=0, le=MAX_PRICE, strict=True)]


@dataclass(frozen=True, slots=True)
class Usage:
    """What one reply reports. `tokens` is the total, which is all that some agents know."""

    model: str = ""
    tokens: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def plus(self, other: "Usage") -> "Usage":
        return Usage(
            self.model or other.model,
            self.tokens + other.tokens,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
        )


class Price(Strict):
    """Of a million tokens, for the members and the models that it matches."""

    model: Annotated[str, Field(min_length=1, max_length=MAX_LABEL_CHARS)] = "*"
    members: Annotated[tuple[str, ...], Field(min_length=1)] = (EVERYONE,)
    input: _Rate
    output: _Rate

    def matches(self, member: str, model: str) -> bool:
        return admits(self.members, member) and fnmatchcase(model.casefold(), self.model.casefold())


def cost_of(prices: Iterable[Price], member: str, usage: Usage) -> float | None:
    """By the first price that matches, or None if none does.

    Tokens that are neither input nor output take the higher rate, so that a budget is never undercounted.
    """
    price = next((price for price in prices if price.matches(member, usage.model)), None)
    if price is None:
        return None
    unsplit = max(usage.tokens - usage.input_tokens - usage.output_tokens, 0)
    split = usage.input_tokens * price.input + usage.output_tokens * price.output
    return (split + unsplit * max(price.input, price.output)) / _PER_TOKENS


def money_text(amount: float, currency: str) -> str:
    """To two places, and to three significant digits where a round costs less than one unit."""
    places = 2 if amount >= 1 or amount <= 0 else min(2 - int(f"{amount:.2e}".partition("e")[2]), 9)
    return f"{amount:,.{places}f} {currency}"


def usage_of(signed: Ballot | Confirmation) -> Usage:
    return Usage(signed.model, signed.tokens, signed.input_tokens, signed.output_tokens)
