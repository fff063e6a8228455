// The calls on shared memory, and their options.

import { queryContext, SOURCE, type Source } from "./answers.js";
import type { Connection } from "./connection.js";
import { recallOf, rememberedOf, traceOf, type Entry } from "./entries.js";
import { MemoryService } from "./gen/venire/v1/memory_pb.js";
import { AMOUNT, CALL, check, checkOptions, COUNT, FLAG, listOf, oneOf, TEXT } from "./options.js";
import type { CallOptions, Kind, Kinds } from "./options.js";
import type { Consensus } from "./results.js";

const timeoutS = 150;

/** A Date, or seconds (not milliseconds) since the Unix epoch. */
export type When = Date | number;
export type EntryRef = Entry | string;

export interface PlacingOptions extends CallOptions {
  namespace?: string | undefined;
  domain?: string | undefined;
  scope?: "shared" | "investigation" | "private" | undefined;
  investigation?: string | undefined;
  validFrom?: When | undefined;
  validUntil?: When | undefined;
  /** Can only shorten the policy's lifetime. */
  expiresAt?: When | undefined;
}

export interface RememberOptions extends PlacingOptions {
  kind?: "observation" | "explanation" | "correction" | "open_question" | undefined;
  /** As the agent's code saw it. With none, the entry is an inference. */
  source?: Source | undefined;
  url?: string | undefined;
  retrievedAt?: When | undefined;
  derivesFrom?: readonly EntryRef[] | undefined;
  supports?: readonly EntryRef[] | undefined;
  conflictsWith?: readonly EntryRef[] | undefined;
  corrects?: EntryRef | undefined;
  confidence?: number | undefined;
  /** Refused if it is more than the policy gives. */
  authority?: number | undefined;
  organisation?: string | undefined;
}

export interface RecallOptions extends CallOptions {
  limit?: number | undefined;
  namespace?: string | undefined;
  domain?: string | undefined;
  /** As of this time in the world. */
  validAt?: When | undefined;
  /** As of what had been learned by this time. */
  knownAt?: When | undefined;
  stakes?: "low" | "normal" | "high" | undefined;
  /** Serve what is in doubt too, with its doubt. */
  hypotheses?: boolean | undefined;
  withhold?: readonly EntryRef[] | undefined;
}

// Date.now(), taken for seconds, is far above this.
const MAX_SECONDS = 253_402_300_800;
const WHEN: Kind = {
  wanted: "a Date, or seconds (not milliseconds) since the Unix epoch",
  accepts: (value) =>
    (value instanceof Date || typeof value === "number") && Math.abs(seconds(value)!) < MAX_SECONDS,
};
const ENTRY: Kind = {
  wanted: "an entry or its id",
  accepts: (value) => TEXT.accepts(value) || TEXT.accepts(Object(value).id),
};
const PLACING: Kinds<PlacingOptions> = {
  namespace: TEXT,
  domain: TEXT,
  scope: oneOf("shared", "investigation", "private"),
  investigation: TEXT,
  validFrom: WHEN,
  validUntil: WHEN,
  expiresAt: WHEN,
  ...CALL,
};
const REMEMBER: Kinds<RememberOptions> = {
  kind: oneOf("observation", "explanation", "correction", "open_question"),
  source: SOURCE,
  url: TEXT,
  retrievedAt: WHEN,
  derivesFrom: listOf(ENTRY),
  supports: listOf(ENTRY),
  conflictsWith: listOf(ENTRY),
  corrects: ENTRY,
  confidence: AMOUNT,
  authority: AMOUNT,
  organisation: TEXT,
  ...PLACING,
};
const RECALL: Kinds<RecallOptions> = {
  limit: COUNT,
  namespace: TEXT,
  domain: TEXT,
  validAt: WHEN,
  knownAt: WHEN,
  stakes: oneOf("low", "normal", "high"),
  hypotheses: FLAG,
  withhold: listOf(ENTRY),
  ...CALL,
};
const { method } = MemoryService;

export async function remember(connection: Connection, text: string, given: RememberOptions) {
  check("text", text, TEXT);
  checkOptions(given, REMEMBER);
  const { kind, source, corrects, confidence, authority, organisation, signal } = given;
  const corrected = typeof corrects === "object" ? corrects : undefined; // by id, the sidecar looks it up
  const draft = {
    ...placing(given),
    ...{ text, kind, confidence, authority, organisation },
    namespace: given.namespace ?? corrected?.namespace,
    domain: given.domain ?? corrected?.domain,
    sourceType: source?.type,
    sourceId: source?.id,
    sourceUrl: given.url,
    retrievedAt: seconds(given.retrievedAt),
    derivesFrom: given.derivesFrom?.map(idOf),
    supports: given.supports?.map(idOf),
    conflictsWith: given.conflictsWith?.map(idOf),
    corrects: corrects && idOf(corrects),
  };
  return rememberedOf((await connection.call(method.remember, { draft }, { signal, timeoutS })).receipt!);
}

export async function rememberConsensus(
  connection: Connection,
  result: Consensus | string,
  given: PlacingOptions,
) {
  const roundId = typeof result === "string" ? result : result?.roundId;
  check("roundId", roundId, TEXT);
  checkOptions(given, PLACING);
  const request = { roundId, draft: placing(given) };
  const terms = { signal: given.signal, timeoutS };
  return rememberedOf((await connection.call(method.rememberConsensus, request, terms)).receipt!);
}

export async function recall(connection: Connection, query: string, given: RecallOptions) {
  check("query", query, TEXT);
  checkOptions(given, RECALL);
  const { signal, validAt, knownAt, withhold, ...rest } = given;
  const request = {
    ...rest,
    query,
    validAt: seconds(validAt),
    knownAt: seconds(knownAt),
    withhold: withhold?.map(idOf),
    context: queryContext(),
  };
  return recallOf(await connection.call(method.recall, request, { signal, timeoutS }));
}

export async function trace(connection: Connection, entry: EntryRef, given: CallOptions) {
  check("entry", entry, ENTRY);
  checkOptions(given, CALL);
  const request = { entryId: idOf(entry), context: queryContext() };
  return traceOf(await connection.call(method.trace, request, { signal: given.signal, timeoutS }));
}

function placing({ namespace, domain, scope, investigation, ...times }: PlacingOptions) {
  return {
    ...{ namespace, domain, scope, investigation },
    validFrom: seconds(times.validFrom),
    validUntil: seconds(times.validUntil),
    expiresAt: seconds(times.expiresAt),
  };
}

function seconds(when: When | undefined): number | undefined {
  return when instanceof Date ? when.getTime() / 1000 : when;
}

function idOf(entry: EntryRef): string {
  return typeof entry === "string" ? entry : entry.id;
}
