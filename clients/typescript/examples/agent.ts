// Answers for the member whose folder is given: node agent.js cluster/members/a

import { Abstain, Answer, Client, Source } from "venire-client";

const REFUND_DAYS = 30;

const client = new Client(process.argv[2]);
await client.agent((query) => {
  const order = query.evidence.order as { age_days?: unknown } | undefined;
  if (!query.isClaim || typeof order?.age_days !== "number") return new Abstain("I only check refunds.");
  return new Answer(order.age_days <= REFUND_DAYS, { sources: [Source.evidence("order")] });
});
console.log("Serving.");

process.once("SIGTERM", () => client.close());
await client.wait();
