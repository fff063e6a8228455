import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { Client, DeniedError, NotFoundError, type ClientOptions } from "venire-client";

import { addressOf, folder, relay, scratch, tokenOf } from "./cluster.js";

/** Only a call that the sidecar has admitted can be told that there is no such request. */
async function reaches(client: Client): Promise<void> {
  await assert.rejects(client.collect("never-made", { timeoutS: 30 }), NotFoundError);
}

async function reachesWith(given: string | ClientOptions, environment: Record<string, string> = {}) {
  const before = process.env;
  process.env = environment;
  const client = new Client(given);
  await reaches(client).finally(() => ((process.env = before), client.close()));
}

function member(t: TestContext, config: string | Buffer, token: string): string {
  const path = scratch(t);
  writeFileSync(join(path, "client.json"), config);
  writeFileSync(join(path, "token"), token);
  return path;
}

const config = JSON.stringify({ address: addressOf("app"), token_file: "token" });

test("the sidecar is found from a folder, a file, options or the environment", async () => {
  const [address, token] = [addressOf("app"), tokenOf("app")];
  await reachesWith(folder("app"), { VENIRE_TOKEN: tokenOf("b") });
  await reachesWith(join(folder("app"), "client.json"));
  await reachesWith({ address, token }, { VENIRE_CLIENT_CONFIG: "missing" });
  await reachesWith({}, { VENIRE_CLIENT_CONFIG: folder("app") });
  await reachesWith({}, { VENIRE_CLIENT_CONFIG: folder("b"), VENIRE_ADDRESS: address, VENIRE_TOKEN: token });
  await reachesWith({}, { VENIRE_ADDRESS: address, VENIRE_TOKEN_FILE: join(folder("app"), "token") });
});

test("a byte order mark and UTF-16 are read", async (t) => {
  for (const encoding of ["utf8", "utf16le"] as const) {
    await reachesWith(member(t, Buffer.from(`\ufeff${config}\r\n`, encoding), `\ufeff${tokenOf("app")}`));
  }
});

test("a Unix socket is an address", async (t) => {
  const { address } = await relay(t, "app", join(scratch(t), "local"));
  await reachesWith({ address, token: tokenOf("app") });
});

test("a proxy in the environment sees nothing", async (t) => {
  const proxy = await relay(t, "b");
  await reachesWith(folder("app"), { http_proxy: `http://${proxy.address}` });
  assert.equal(proxy.sockets.length, 0);
});

test("the token's file is read for each call", async (t) => {
  const path = member(t, config, tokenOf("b"));
  const client = new Client(path);
  t.after(() => client.close());
  await assert.rejects(client.collect("never-made"), DeniedError);
  writeFileSync(join(path, "token"), tokenOf("app"));
  await reaches(client);
});

test("bad settings say what is wrong", (t) => {
  const cases: [string | ClientOptions, RegExp][] = [
    [{}, /does not know its sidecar/],
    [scratch(t), /Cannot read .*client\.json/],
    [join(folder("app"), "token"), /must be a JSON object .* It is not JSON\.$/],
    [member(t, "null", "x"), /must be a JSON object/],
    [member(t, '{"address": 7410, "token_file": "token"}', "x"), /must be a JSON object/],
    [member(t, config, "\n"), /token is empty/],
    [member(t, config, "two\nlines"), /on one line/],
    [{ config: folder("app"), retryS: -1 }, /`retryS` is -1/],
  ];
  for (const [given, message] of cases) {
    assert.throws(() => new Client(given), { name: "BadRequestError", message });
  }
});
