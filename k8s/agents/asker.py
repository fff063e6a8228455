"""A task that has a refund verified, and ends."""

from venire_client import Client

evidence = {"order": {"paid_cents": 5000, "refunded_cents": 1000}, "refund": {"cents": 2500}}

with Client(retry_s=600) as venire:
    result = venire.verify("The refund is no more than what is left of the order.", evidence=evidence)
    print("supported" if result.supported else "refuted", "by", *result.clusters[0].members)
