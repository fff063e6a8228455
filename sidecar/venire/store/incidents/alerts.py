"""The alerts that findings, incidents and revised decisions owe to their contacts."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Row, delete, insert, select

from venire.incidents.alerts import Alert
from venire.incidents.findings import Severity
from venire.incidents.settings import IncidentSettings
from venire.rounds.outages import ENDED
from venire.store.incidents.tables import alerts
from venire.store.outbox import Outbox, message_id


class Owed(NamedTuple):
    id: str
    contact: str
    attempts: int
    alert: Alert


def _owed(row: Row[Any]) -> Owed:
    return Owed(row.id, row.contact, row.attempts, msgspec.json.decode(row.record, type=Alert))


OUTBOX = Outbox(alerts, _owed)
contacts_due, claim, postpone = OUTBOX.contacts_due, OUTBOX.claim, OUTBOX.postpone  # released names


def plan(connection: Connection, alert: Alert, settings: IncidentSettings, also: Iterable[str] = ()) -> None:
    urgent = settings.urgent if alert.severity == Severity.CRITICAL else ()
    row = {"due_at": alert.at, "attempts": 0, "record": msgspec.json.encode(alert)}
    for contact in {*settings.notify, *urgent, *also}:
        connection.execute(insert(alerts).values(id=message_id(), contact=contact, **row))


def finish(connection: Connection, owed: Owed) -> None:
    """Retries keep no order, and nobody may hear that an outage lasts after hearing that it is over."""
    for one in (owed.id, *(_of_same_outage(connection, owed) if owed.alert.event == ENDED else ())):
        connection.execute(delete(alerts).where(alerts.c.id == one))


def _of_same_outage(connection: Connection, owed: Owed) -> list[str]:
    rows = connection.execute(select(alerts).where(alerts.c.contact == owed.contact, alerts.c.id != owed.id))
    outage_id = owed.alert.facts["outage_id"]
    return [row.id for row in rows if _owed(row).alert.facts.get("outage_id") == outage_id]
