"""The alerts that are owed."""

import contextlib

from venire.incidents.alerts import Alert
from venire.incidents.findings import Severity
from venire.incidents.settings import IncidentSettings
from venire.rounds.outages import BEGAN, ENDED, REMINDER
from venire.store.database import Database
from venire.store.incidents import alerts


def plan(connection, event, at, **facts):
    words = dict.fromkeys(("happened", "done", "would_lose", "asked"), "")
    alert = Alert(event=event, severity=Severity.HIGH, at=at, facts=facts, **words)
    alerts.plan(connection, alert, IncidentSettings(), ["ops", "chat"])


def deliver(connection, contact, now):
    sent = []
    while owed := alerts.claim(connection, contact, now, now + 1):
        alerts.finish(connection, owed)
        sent.append((owed.alert.event, owed.alert.facts.get("outage_id")))
    return sent


async def test_a_retry_does_not_say_that_an_outage_lasts_after_its_end_was_delivered(tmp_path):
    with contextlib.closing(Database(tmp_path / "store.db")) as store:
        for at, event in enumerate((BEGAN, REMINDER, ENDED)):
            await store.write(plan, event, at, outage_id="first")
        await store.write(plan, BEGAN, 3, outage_id="second")
        await store.write(plan, "incident.opened", 4)
        for retry_at in (8, 9):
            await store.write(alerts.postpone, await store.write(alerts.claim, "ops", 5, 6), retry_at)
        rest = [(ENDED, "first"), (BEGAN, "second"), ("incident.opened", None)]
        assert await store.write(deliver, "ops", 10) == rest
        assert await store.write(deliver, "chat", 10) == [(BEGAN, "first"), (REMINDER, "first"), *rest]
