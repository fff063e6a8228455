// Serves a function as the agent: holds the callback stream open, and answers each query on it.

import type { StatusObject } from "@grpc/grpc-js";

import { Abstain, answering, answerMessage, queryOf, type Query, type Reply } from "./answers.js";
import { encode, pause, type Connection } from "./connection.js";
import { BadRequestError, errorOf, UnavailableError, VenireError } from "./errors.js";
import * as pb from "./gen/venire/v1/sidecar_pb.js";

const FIRST_TRY_MS = 10_000;

export type AgentFunction = (query: Query) => Reply | Promise<Reply>;

/** As `console` has them. */
export interface Logger {
  warn(message: string): void;
  error(message: string, cause: unknown): void;
}

export class Serving {
  /** Settles once the sidecar has taken the agent on, or could not be reached; then it keeps trying. */
  readonly started: Promise<void>;
  readonly ended: Promise<void>;
  readonly #connection: Connection;
  readonly #agent: AgentFunction;
  readonly #logger: Logger;
  readonly #stopping = new AbortController();
  readonly #waiting = new Set<() => Promise<void>>();
  #freeTurns: number;
  #onTried = () => {};
  #hasWarned = false;
  #hasEnded = false;

  constructor(connection: Connection, agent: AgentFunction, maxConcurrent: number, logger: Logger) {
    this.#connection = connection;
    this.#agent = agent;
    this.#freeTurns = maxConcurrent;
    this.#logger = logger;
    const tried = new Promise<void>((resolve) => (this.#onTried = resolve));
    setTimeout(this.#onTried, FIRST_TRY_MS).unref();
    this.ended = this.#serve();
    this.started = Promise.race([tried, this.ended]);
  }

  get active(): boolean {
    return !this.#hasEnded && !this.#stopping.signal.aborted;
  }

  stop(): void {
    this.#stopping.abort();
  }

  async #serve(): Promise<void> {
    try {
      while (this.active) {
        await this.#connect();
        await pause(this.#stopping.signal);
      }
    } catch (error) {
      this.#logger.error("The Venire agent has stopped serving.", error);
      throw error;
    } finally {
      this.#hasEnded = true;
    }
  }

  async #connect(): Promise<void> {
    const { status, welcomed } = await this.#hold();
    if (!this.active) return;
    const error = errorOf(status, this.#connection.address);
    // A stream that was working is tried again, however it broke.
    if (!welcomed && !(error instanceof UnavailableError) && error.constructor !== VenireError) throw error;
    if (welcomed || !this.#hasWarned) this.#logger.warn(`${error.message} The agent keeps trying.`);
    this.#hasWarned = true;
    this.#onTried();
  }

  /** One stream, to its end. An answer goes only to the stream that its query came on. */
  async #hold(): Promise<{ status: StatusObject; welcomed: boolean }> {
    const stream = this.#connection.stream(pb.SidecarService.method.serve);
    const open = new Map<string, AbortController>();
    const cancel = () => stream.cancel();
    let [welcomed, over] = [false, false];
    stream.on("error", () => {}); // the status says the same
    stream.on("data", ({ message }: pb.ServeResponse) => {
      if (over) return;
      welcomed = true;
      this.#onTried();
      if (message.case === "query") this.#take(message.value, open, (answer) => stream.write(answer));
      if (message.case === "cancelRoundId") open.get(message.value)?.abort();
    });
    stream.write(encode(pb.ServeRequestSchema, { message: { case: "hello", value: {} } }));
    this.#stopping.signal.addEventListener("abort", cancel);
    const status = await new Promise<StatusObject>((resolve) => stream.on("status", resolve));
    over = true;
    this.#stopping.signal.removeEventListener("abort", cancel);
    for (const query of open.values()) query.abort();
    return { status, welcomed };
  }

  #take(message: pb.Query, open: Map<string, AbortController>, send: (answer: Buffer) => void): void {
    const needed = new AbortController();
    const query = queryOf(message, needed.signal);
    const forget = () => {
      this.#waiting.delete(work);
      // A round that asks twice may have asked again already.
      if (open.get(query.roundId) === needed) open.delete(query.roundId);
    };
    const work = async () => {
      const answer = await answering.run(query.roundId, () => this.#answer(query));
      if (!needed.signal.aborted) send(answer);
      forget();
    };
    needed.signal.addEventListener("abort", forget);
    open.set(query.roundId, needed);
    this.#waiting.add(work);
    if (this.#freeTurns > 0) void this.#useTurn();
  }

  async #useTurn(): Promise<void> {
    this.#freeTurns--;
    for (const work of this.#waiting) {
      this.#waiting.delete(work);
      await work();
    }
    this.#freeTurns++;
  }

  async #answer(query: Query): Promise<Buffer> {
    let replied = false;
    try {
      const reply = await this.#agent(query);
      replied = true;
      return encodeReply(query, reply);
    } catch (error) {
      if (!query.signal.aborted) {
        this.#logger.error(`The Venire agent failed in round ${query.roundId}, and abstains.`, error);
      }
      if (replied && error instanceof BadRequestError) return encodeReply(query, new Abstain(error.message));
      // The message stays in this process's log: it may hold a secret, and a ballot is shown to others.
      const kind = error instanceof Error ? error.constructor.name : "a value that is no Error";
      return encodeReply(query, new Abstain(`The agent threw ${kind}.`));
    }
  }
}

function encodeReply(query: Query, reply: Reply): Buffer {
  return encode(pb.ServeRequestSchema, { message: { case: "answer", value: answerMessage(query, reply) } });
}
