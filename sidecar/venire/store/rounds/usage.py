"""What each caller has spent on each panel, hour by hour."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, func, insert, select, update

from venire.periods import Period
from venire.rounds.budgets import Allowance
from venire.store.backends.prepared import Prepared
from venire.store.tables import usage

_COUNTS = ("rounds", "tokens", "refused", "money")
_ADD = Prepared(
    update(usage)
    .where(
        usage.c.hour == bindparam("when"),
        usage.c.caller == bindparam("who"),
        usage.c.panel == bindparam("where"),
    )
    .values({name: usage.c[name] + bindparam(f"more_{name}") for name in _COUNTS})
)


@dataclass(frozen=True, slots=True)
class Account:
    caller: str
    panel: str


def add(
    connection: Connection,
    account: Account,
    now: float,
    *,
    rounds: int = 0,
    tokens: int = 0,
    refused: int = 0,
    money: float = 0.0,
) -> None:
    hour, counts = Period.HOUR.start(now), dict(zip(_COUNTS, (rounds, tokens, refused, money), strict=True))
    more = {f"more_{name}": count for name, count in counts.items()}
    if not _ADD.change(connection, {"when": hour, "who": account.caller, "where": account.panel} | more):
        connection.execute(
            insert(usage), {"hour": hour, "caller": account.caller, "panel": account.panel} | counts
        )


def refusal(connection: Connection, allowances: Iterable[Allowance], now: float) -> str | None:
    for allowance in allowances:
        used = select(
            *(func.coalesce(func.sum(column), 0) for column in usage.c["rounds", "tokens", "money"])
        )
        used = used.where(usage.c.hour >= allowance.period.start(now))
        if allowance.caller:
            used = used.where(usage.c.caller == allowance.caller)
        if allowance.panel:
            used = used.where(usage.c.panel == allowance.panel)
        rounds, tokens, money = connection.execute(used).one()
        if problem := allowance.refusal(int(rounds), int(tokens), now, float(money)):
            return problem
    return None


def reserve(
    connection: Connection, account: Account, allowances: Iterable[Allowance], now: float
) -> str | None:
    """Count a round before it runs, so that many at once cannot overshoot. Returns why not, if it may not."""
    problem = refusal(connection, allowances, now)
    add(connection, account, now, rounds=0 if problem else 1, refused=1 if problem else 0)
    return problem


def refused(connection: Connection, since: float, until: float) -> list[tuple[int, str, int]]:
    """The hour, the panel and the count of the requests that a budget refused."""
    query = select(usage.c.hour, usage.c.panel, usage.c.refused).where(usage.c.refused > 0)
    return list(
        connection.execute(query.where(usage.c.hour >= Period.HOUR.start(since), usage.c.hour < until))
    )
