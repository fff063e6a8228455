// Checks options as the call is made, for callers whose types did not. A misspelt one must not be ignored.

import { inspect } from "node:util";

import { BadRequestError } from "./errors.js";

export interface CallOptions {
  /** Ends the wait, and the call throws the signal's reason. A round that has begun goes on. */
  signal?: AbortSignal | undefined;
}

export interface Kind {
  wanted: string;
  accepts(value: unknown): boolean;
}

export type Kinds<Options> = Record<keyof Options, Kind>;

export const TEXT: Kind = { wanted: "a string", accepts: (value) => typeof value === "string" };
export const FLAG: Kind = { wanted: "true or false", accepts: (value) => typeof value === "boolean" };
export const AMOUNT: Kind = {
  wanted: "a number, 0 or more",
  accepts: (value) => typeof value === "number" && value >= 0,
};
export const COUNT: Kind = {
  wanted: "a whole number, 1 or more",
  accepts: (value) => Number.isInteger(value) && Number(value) >= 1,
};
export const RECORD: Kind = {
  wanted: "an object of names and values",
  accepts: (value) => Object.prototype.toString.call(value) === "[object Object]",
};
export const CALL: Kinds<CallOptions> = {
  signal: { wanted: "an AbortSignal", accepts: (value) => value instanceof AbortSignal },
};

export function oneOf(...words: string[]): Kind {
  return { wanted: `one of: ${words.join(", ")}`, accepts: (value) => words.some((word) => word === value) };
}

export function listOf(kind: Kind): Kind {
  return {
    wanted: `an array, with each item ${kind.wanted}`,
    accepts: (value) => Array.isArray(value) && value.every(kind.accepts),
  };
}

export function check(name: string, value: unknown, kind: Kind): void {
  if (!kind.accepts(value)) {
    throw new BadRequestError(`\`${name}\` is ${inspect(value).slice(0, 80)}. It must be ${kind.wanted}.`);
  }
}

export function checkOptions(options: object, kinds: Record<string, Kind>): void {
  check("options", options, RECORD);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(kinds, name)) {
      const known = Object.keys(kinds).join(", ");
      throw new BadRequestError(`Unknown option \`${name}\`. The options are: ${known}.`);
    }
    if (value !== undefined) check(name, value, kinds[name]!);
  }
}
