"""An agent that checks a refund against its order. Yours would ask a model here."""

import signal

from venire_client import Abstain, Client

# A container's first process ignores SIGTERM unless it has a handler.
signal.signal(signal.SIGTERM, signal.default_int_handler)

with Client() as venire:

    @venire.agent
    def answer(query):
        order, refund = query.evidence.get("order"), query.evidence.get("refund")
        if not (query.is_claim and order and refund):
            return Abstain("I only check refunds.")
        return refund["cents"] <= order["paid_cents"] - order["refunded_cents"]

    venire.wait()
