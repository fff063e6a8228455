// Checks a refund with the panel, or else with an operator: node refund.js cluster/members/app ORDER DAYS

import { Client } from "venire-client";

const [folder, id, days] = process.argv.slice(2);
const client = new Client(folder);

const result = await client.verify(`Order ${id} is eligible for a refund.`, {
  evidence: { order: { id, age_days: Number(days) } },
});
if (result.outcome === "escalated") console.log(`Waiting for an operator in round ${result.roundId}`);
const { supported } = result.outcome === "consensus" ? result : await client.waitForResolution(result);
console.log(supported ? "Refund." : "No refund.");
client.close();
