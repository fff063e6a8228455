// The channel to the sidecar: calls that can be aborted, and are tried again while it is down.

import { setTimeout as sleep } from "node:timers/promises";

import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import type { DescMessage, DescMethod, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import * as grpc from "@grpc/grpc-js";

import { BadRequestError, errorOf, messageOf, RefusedError, UnavailableError } from "./errors.js";
import { currentToken, type Settings } from "./settings.js";

// Far above the sidecar's limits, which say more, and under what would break the agent's stream.
const MAX_MESSAGE_BYTES = 7 * 1024 * 1024;
const PAUSE_MS = 200;
const CHANNEL_OPTIONS: grpc.ChannelOptions = {
  "grpc.enable_http_proxy": 0, // or http_proxy captures even calls to 127.0.0.1, with their token
  "grpc.enable_retries": 0,
  "grpc.enable_channelz": 0,
  "grpc.service_config_disable_resolution": 1,
  "grpc.use_local_subchannel_pool": 1,
  "grpc.initial_reconnect_backoff_ms": 100,
  "grpc.max_reconnect_backoff_ms": 500,
  "grpc.max_receive_message_length": 256 * 1024 * 1024,
};

type Method<I, O> = DescMethod & { input: I; output: O };

export interface Terms {
  signal?: AbortSignal | undefined;
  /** For one try. With none, it waits as long as the round takes. */
  timeoutS?: number;
  requestId?: string;
}

export class Connection {
  readonly address: string;
  readonly #settings: Settings;
  readonly #retryS: number;
  readonly #channel: grpc.Client;
  readonly #open = new Set<{ cancel(): void }>();
  #closed = false;

  constructor(settings: Settings, retryS: number) {
    currentToken(settings);
    this.address = settings.address;
    this.#settings = settings;
    this.#retryS = retryS;
    try {
      this.#channel = new grpc.Client(this.address, grpc.credentials.createInsecure(), CHANNEL_OPTIONS);
    } catch (error) {
      throw new BadRequestError(`${this.address} is not HOST:PORT or unix:PATH: ${messageOf(error)}`);
    }
  }

  /** Tries again for `retryS` after the first failure. The request id makes that safe. */
  async call<I extends DescMessage, O extends DescMessage>(
    method: Method<I, O>,
    request: MessageInitShape<I>,
    terms: Terms,
  ): Promise<MessageShape<O>> {
    const bytes = encode<I>(method.input, request);
    const once = () => this.#once(method, bytes, terms);
    return fromBinary<O>(method.output, await retried(once, terms, this.#retryS, Infinity));
  }

  /** Tries until the deadline, and makes the request anew for each try. */
  async callUntil<I extends DescMessage, O extends DescMessage>(
    deadlineS: number,
    method: Method<I, O>,
    request: () => MessageInitShape<I>,
    terms: Terms,
  ): Promise<MessageShape<O>> {
    const once = () => this.#once(method, encode<I>(method.input, request()), terms);
    return fromBinary<O>(method.output, await retried(once, terms, Infinity, deadlineS));
  }

  stream<I, O extends DescMessage>(method: Method<I, O>): grpc.ClientDuplexStream<Buffer, MessageShape<O>> {
    this.requireOpen();
    const decode = (bytes: Buffer) => fromBinary<O>(method.output, bytes);
    return this.#channel.makeBidiStreamRequest(pathOf(method), same, decode, this.#metadata());
  }

  requireOpen(): void {
    if (this.#closed) throw closedError();
  }

  close(): void {
    this.#closed = true;
    for (const call of this.#open) call.cancel(); // closing the channel would let them run on
    this.#channel.close();
  }

  #once(method: DescMethod, request: Buffer, { signal, timeoutS }: Terms): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      this.requireOpen();
      const cancel = () => call.cancel();
      const settle = (failure: grpc.ServiceError | null, response?: Buffer) => {
        signal?.removeEventListener("abort", cancel);
        this.#open.delete(call);
        if (!failure) resolve(response!);
        else if (signal?.aborted) reject(signal.reason);
        else reject(this.#closed ? closedError() : errorOf(failure, this.address));
      };
      const [path, metadata] = [pathOf(method), this.#metadata()];
      const options = { deadline: Date.now() + 1000 * (timeoutS ?? Infinity) };
      const call = this.#channel.makeUnaryRequest(path, same, same, request, metadata, options, settle);
      signal?.addEventListener("abort", cancel);
      this.#open.add(call);
    });
  }

  #metadata(): grpc.Metadata {
    const metadata = new grpc.Metadata();
    metadata.set("authorization", `Bearer ${currentToken(this.#settings)}`);
    return metadata;
  }
}

export function encode<D extends DescMessage>(schema: D, message: MessageInitShape<D>): Buffer {
  let bytes: Uint8Array;
  try {
    bytes = toBinary(schema, create(schema, message));
  } catch (error) {
    throw new BadRequestError(`The message cannot be sent: ${messageOf(error)}`, { cause: error });
  }
  if (bytes.length > MAX_MESSAGE_BYTES) {
    throw new BadRequestError(`The message has ${bytes.length} bytes, far over the limit. Send less.`);
  }
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** On a clock that never goes back. */
export function nowS(): number {
  return performance.now() / 1000;
}

/** Ends early, and without an error, if the signal is aborted. */
export async function pause(signal: AbortSignal | undefined): Promise<void> {
  await sleep(PAUSE_MS, undefined, { signal }).catch(() => {});
}

async function retried<T>(once: () => Promise<T>, terms: Terms, retryS: number, deadlineS: number) {
  for (;;) {
    try {
      return await once();
    } catch (error) {
      // A signal's reason may be the error of another call.
      if (!(error instanceof UnavailableError) || terms.signal?.aborted) throw error;
      deadlineS = Math.min(deadlineS, nowS() + retryS);
      if (nowS() >= deadlineS) throw Object.assign(error, { requestId: terms.requestId });
    }
    await pause(terms.signal);
  }
}

function pathOf(method: DescMethod): string {
  return `/${method.parent.typeName}/${method.name}`;
}

function same(bytes: Buffer): Buffer {
  return bytes;
}

function closedError(): RefusedError {
  return new RefusedError("This client is closed.");
}
