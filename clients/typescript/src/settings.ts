// Where the sidecar's address and token come from.

import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

import { BadRequestError, messageOf } from "./errors.js";

const DEFAULT_ADDRESS = "127.0.0.1:7410";
const CONFIG_FILE = "client.json";

export interface SidecarOptions {
  /** A member's folder, or its client.json. */
  config?: string | undefined;
  /** HOST:PORT or unix:PATH. */
  address?: string | undefined;
  token?: string | undefined;
}

export interface Settings {
  address: string;
  token?: string | undefined;
  tokenFile?: string | undefined;
}

export function findSettings({ config, address, token }: SidecarOptions): Settings {
  const found: Partial<Settings> = config ? readConfig(config) : address && token ? {} : fromEnvironment();
  return { ...found, address: address || found.address || DEFAULT_ADDRESS, token: token || found.token };
}

/** A token in a file is read for each call, so that it can change under a running agent. */
export function currentToken({ token, tokenFile }: Settings): string {
  const found = (token || (tokenFile ? read(tokenFile) : "")).trim();
  if (!found && tokenFile) {
    throw new BadRequestError(`${tokenFile} is empty. It must hold the sidecar's token.`);
  }
  if (!found) {
    throw new BadRequestError(
      "The client does not know its sidecar. Give it a member's folder, as in " +
        'new Client("cluster/members/app"), or set VENIRE_CLIENT_CONFIG, or VENIRE_ADDRESS and VENIRE_TOKEN.',
    );
  }
  if (!/^[ -~]+$/.test(found)) throw new BadRequestError("The token must be ASCII text on one line.");
  return found;
}

function fromEnvironment(): Partial<Settings> {
  const { VENIRE_CLIENT_CONFIG, VENIRE_ADDRESS, VENIRE_TOKEN, VENIRE_TOKEN_FILE } = process.env;
  const found = VENIRE_CLIENT_CONFIG ? readConfig(VENIRE_CLIENT_CONFIG) : undefined;
  return {
    address: VENIRE_ADDRESS || found?.address,
    token: VENIRE_TOKEN,
    tokenFile: VENIRE_TOKEN_FILE || found?.tokenFile,
  };
}

function readConfig(given: string): Settings {
  const path = withHome(given);
  const file = isFolder(path) ? join(path, CONFIG_FILE) : path;
  const wanted = `${file} must be a JSON object with "address" and "token_file".`;
  let found: { address?: unknown; token_file?: unknown } | null;
  try {
    found = JSON.parse(read(file));
  } catch (error) {
    // The parser's message quotes the file, which may be the token's, given by mistake.
    throw error instanceof SyntaxError ? new BadRequestError(`${wanted} It is not JSON.`) : error;
  }
  const { address, token_file: tokenFile } = found ?? {};
  if (typeof address !== "string" || !address.trim() || typeof tokenFile !== "string" || !tokenFile) {
    throw new BadRequestError(wanted);
  }
  return { address: address.trim(), tokenFile: resolve(dirname(file), withHome(tokenFile)) };
}

function withHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false; // reading it will say why
  }
}

/** Editors on Windows write a byte order mark, and some write UTF-16. */
function read(path: string): string {
  try {
    const bytes = readFileSync(path);
    const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
    return new TextDecoder(encoding).decode(bytes);
  } catch (error) {
    throw new BadRequestError(`Cannot read ${path}: ${messageOf(error)}.`);
  }
}
