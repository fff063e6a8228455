// Clients of the cluster that tests/typescript starts. The panel `solo` is the member `a` alone.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";

import { Client, type AgentFunction, type AskOptions, type ClientOptions } from "venire-client";

export const solo = { panel: "solo" };
export const quiet = { warn() {}, error() {} };

export const folder = (member: string) => join(process.env.CLUSTER!, "members", member);
export const tokenOf = (member: string) => readFileSync(join(folder(member), "token"), "utf8");
export const addressOf = (member: string): string =>
  JSON.parse(readFileSync(join(folder(member), "client.json"), "utf8")).address;

/** Words that no other test's questions or entries share. */
export function fresh(): string {
  const word = () => String.fromCharCode(...randomBytes(8).map((byte) => 97 + (byte % 26)));
  return `${word()} ${word()} ${word()}`;
}

export function open(t: TestContext, member: string, options: ClientOptions = {}): Client {
  const client = new Client({ config: folder(member), logger: quiet, ...options });
  t.after(() => client.close());
  return client;
}

export async function serve(t: TestContext, agent: AgentFunction, member = "a"): Promise<Client> {
  const client = open(t, member);
  await client.agent(agent);
  return client;
}

export async function ballotOfA(app: Client, options: AskOptions = {}, question = fresh()) {
  const result = await app.ask(question, { ...solo, ...options });
  return result.abstentions[0] ?? result.clusters[0]!.ballots[0]!;
}

export function gate<T = void>() {
  let pass!: (value: T) => void;
  const passed = new Promise<T>((resolve) => (pass = resolve));
  return { pass, passed };
}

export function scratch(t: TestContext): string {
  const path = mkdtempSync(join(tmpdir(), "venire-"));
  t.after(() => rmSync(path, { recursive: true }));
  return path;
}

/** A way to a member's sidecar that a test can cut. It is on loopback, or on the Unix socket given. */
export async function relay(t: TestContext, member: string, path?: string) {
  const { hostname, port } = new URL(`tcp://${addressOf(member)}`);
  const sockets: Socket[] = [];
  const server = createServer((near) => {
    const far = connect(Number(port), hostname);
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(path ? { path } : { host: "127.0.0.1", port: 0 }), "listening");
  const cut = () => sockets.forEach((socket) => socket.destroy());
  t.after(() => (server.close(), cut()));
  const address = path ? `unix:${path}` : `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { address, cut, sockets };
}
