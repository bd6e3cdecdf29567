import { describe, expect, onTestFinished, test, vi } from "vitest";
import { AddSchema, CounterService, OpenSchema, WriteSchema } from "#gen/fixture/v1/fixture_pb.js";
import { OperationsService } from "#gen/wow/v1/operations_pb.js";
import { Counter, total } from "../fixtures/domain.fixture.js";
import { around, Gate, gateBefore, outage, watched } from "../fixtures/faults.fixture.js";
import { alice, bob, clerk, front, onCounter } from "../fixtures/services.fixture.js";
import { rawPort, request } from "../fixtures/wire.fixture.js";
import { frontSecret, tokenOf, useWorlds } from "../fixtures/world.fixture.js";
import { RejectedError } from "../index.js";
import { Gateway } from "./gateway.js";

const newWorld = useWorlds();
const c = { id: "c" };

async function hosted(options = {}, settings = {}) {
  const world = newWorld();
  const host = await world.host(front(onCounter(() => undefined, { derives: [WriteSchema] })), settings);
  const client = await host.client(options);
  await client.send(Counter, OpenSchema, {}, c);
  return { world, ...host, client, newClient: host.client };
}

describe.each([
  { over: "a stream", unary: false },
  { over: "unary calls", unary: true },
])("the client, over $over,", ({ unary }) => {
  test("returns a typed result, and throws rejections and refusals with their details", async () => {
    const { client } = await hosted({ unary });
    const add = (...amounts: number[]) => client.send(Counter, AddSchema, { amounts }, c);
    expect(await add(2)).toMatchObject({ ref: c, version: 2, result: total(2) });
    const rejection = await add(-3).catch((error) => error);
    expect(rejection).toBeInstanceOf(RejectedError);
    expect(rejection.detail).toMatchObject({ code: "BELOW_ZERO", extensions: { left: "2" } });
    const refusal = await add(1001).catch((error) => error);
    expect(refusal).not.toBeInstanceOf(RejectedError);
    expect(refusal.detail).toMatchObject({ code: "INVALID_ARGUMENT", violations: [{ field: "amounts[0]" }] });
  });

  test("retries with the same request id while the outcome is unknown", async () => {
    const { world, client, ports } = await hosted({ unary });
    let lost = 0;
    around(ports.log, "append", (proceed) => (++lost <= 2 ? proceed().then(outage) : proceed()));
    expect(await client.send(Counter, AddSchema, { amounts: [1] }, c)).toMatchObject({ result: total(1) });
    expect([lost, (await world.decisions()).length]).toEqual([3, 2]);
  });

  test("has the dedup cache asked only for a request id that may have been sent before", async () => {
    const { client, ports } = await hosted({ unary });
    const asked = vi.spyOn(ports.cache, "get");
    await client.send(Counter, AddSchema, {}, c);
    expect(asked).toHaveBeenCalledTimes(0);
    await client.send(Counter, AddSchema, {}, { ...c, requestId: "chosen" });
    expect(asked).toHaveBeenCalledTimes(1);
    vi.spyOn(ports.log, "append").mockImplementationOnce(outage);
    await client.send(Counter, AddSchema, {}, c);
    expect(asked).toHaveBeenCalledTimes(2);
  });

  test("does not retry overload, and gives up at its deadline", async () => {
    const { client, ports } = await hosted({ unary }, { "wow.limits.waiting-commands": "1" });
    const gate = gateBefore(ports.log, "append");
    const first = client.send(Counter, AddSchema, {}, c);
    await gate.reached;
    const taken = vi.spyOn(Gateway.prototype, "send");
    onTestFinished(() => taken.mockRestore());
    await expect(client.send(Counter, AddSchema, {}, c)).rejects.toMatchObject({
      code: "RESOURCE_EXHAUSTED",
    });
    expect(taken).toHaveBeenCalledTimes(1);
    gate.open();
    await first;

    const stuck = gateBefore(ports.log, "append");
    await expect(client.send(Counter, AddSchema, {}, { ...c, timeoutMs: 30 })).rejects.toMatchObject({
      code: "DEADLINE_EXCEEDED",
    });
    stuck.open();
  });

  test("takes an endless timeout for the longest that there is", async () => {
    const { client } = await hosted({ unary });
    const timeouts = [Number.POSITIVE_INFINITY, 2 ** 31, 30_000];
    const answers = await Promise.all(
      timeouts.map((timeoutMs) => client.send(Counter, AddSchema, {}, { ...c, timeoutMs })),
    );
    expect(answers).toHaveLength(3);
  });
});

describe("a stream", () => {
  test("gives each command of a batch its own token and outcome", async () => {
    const { client, ports } = await hosted();
    const [asBob, asExpired] = [client.as(await tokenOf(bob)), client.as(await tokenOf(alice, -10))];
    const answers = await Promise.allSettled([
      asBob.send(Counter, AddSchema, {}, c),
      asExpired.send(Counter, AddSchema, {}, c),
      client.send(Counter, AddSchema, { amounts: [-1] }, c),
      client.send(Counter, AddSchema, { throwsAt: 0 }, c),
      asBob.send(Counter, OpenSchema, {}),
    ]);
    expect(answers).toMatchObject([
      { reason: { code: "PERMISSION_DENIED" } },
      { reason: { code: "UNAUTHENTICATED" } },
      { reason: { code: "BELOW_ZERO" } },
      { reason: { code: "INTERNAL", message: "the service failed: its log says why" } },
      { value: { version: 1 } },
    ]);
    expect(ports.logger.lines).toContainEqual(
      expect.objectContaining({ error: "the total is 0", trace_id: expect.stringMatching(/^[\da-f]{32}$/) }),
    );
  });

  test("drops a command past its own deadline, and decides its neighbour", async () => {
    const { world, client, ports } = await hosted();
    const gate = gateBefore(ports.log, "append");
    const ahead = client.send(Counter, AddSchema, {}, c);
    await gate.reached;
    const queued = vi.spyOn(Gateway.prototype, "send");
    onTestFinished(() => queued.mockRestore());
    const hurried = client.send(Counter, AddSchema, { amounts: [100] }, { ...c, timeoutMs: 20 });
    const patient = client.send(Counter, AddSchema, { amounts: [1] }, c);
    await expect(hurried).rejects.toMatchObject({ code: "DEADLINE_EXCEEDED" });
    await expect.poll(() => queued.mock.calls).toHaveLength(2);
    const deadline = Date.now() + 20;
    await expect.poll(() => Date.now()).toBeGreaterThan(deadline);
    gate.open();
    await ahead;
    expect([(await patient).result, (await world.decisions()).length]).toEqual([total(1), 3]);
  });

  test.each(["body", "id", "requestId", "token"])(
    "is not spoilt by a command with an oversized %s",
    async (part) => {
      const { client } = await hosted();
      const huge = (name: string, otherwise: string) => (name === part ? "x".repeat(5_000_000) : otherwise);
      const options = { id: huge("id", "c"), requestId: huge("requestId", "r") };
      const answers = await Promise.allSettled([
        client
          .as(huge("token", await tokenOf(alice)))
          .send(Counter, AddSchema, { padding: huge("body", "") }, options),
        client.send(Counter, AddSchema, { amounts: [1] }, c),
      ]);
      expect(answers).toMatchObject([{ reason: { code: "INVALID_ARGUMENT" } }, { value: { version: 2 } }]);
    },
  );

  test("splits a batch that no frame could hold", async () => {
    const { client } = await hosted({}, { "wow.limits.per-caller.waiting-commands": "2000" });
    const large = Array.from({ length: 25 }, () => ({ padding: "x".repeat(200_000) }));
    const small = Array.from({ length: 1100 }, () => ({}));
    const answers = await Promise.all(
      [...large, ...small].map((body) => client.send(Counter, AddSchema, body, c)),
    );
    expect(answers).toHaveLength(1125);
  });

  test("ends with its token and decides nothing after it, while the client goes on with a new one", async () => {
    const { url, newClient, world } = await hosted();
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    let token = await tokenOf(alice, 1);
    const client = await newClient({ token: () => token });
    const stream = rawPort(url).stream(token);
    await client.send(Counter, AddSchema, {}, c);
    stream.send(1, request(OpenSchema, {}));
    await expect.poll(() => stream.answers()).toHaveLength(1);

    vi.setSystemTime(Date.now() + 2000);
    stream.send(2, request(OpenSchema, {}));
    token = await tokenOf(alice);
    expect(await client.send(Counter, AddSchema, { amounts: [1] }, c)).toMatchObject({ version: 2 });
    await stream.ended;
    expect(stream.frames.some(({ renew }) => renew)).toBe(true);
    expect(await world.decisions()).toHaveLength(4);
  });
});

test("a host that stops turns unready, asks for renewal, answers what it took, and its client moves on", async () => {
  const { world, host, url, port, ports, client, stop } = await hosted(
    {},
    { "wow.shutdown.grace-ms": "600000" },
  );
  const stream = rawPort(url).stream(await tokenOf(alice));
  const gate = gateBefore(ports.log, "append");
  stream.send(1, request(AddSchema, { amounts: [1] }, { aggregateId: "c" }));
  await gate.reached;
  const stopped = watched(stop());
  expect(host.ready).toBe(false);
  await expect.poll(() => stream.frames).toMatchObject([{ renew: true }]);
  expect(stopped.settled).toBe(false);
  gate.open();
  await expect.poll(() => stream.answers()).toMatchObject([{ tag: 1, response: { version: 2 } }]);
  stream.end();
  await stopped;

  const next = client.send(Counter, AddSchema, { amounts: [1] }, c);
  await world.host(front(), { "wow.public.port": `${port}` });
  expect(await next).toMatchObject({ result: total(2) });
});

test("a unary call gets the gRPC status of its outcome, and a message that names the cause", async () => {
  const { url } = await hosted();
  const [port, token] = [rawPort(url), await tokenOf(alice)];
  const add = (body = {}, more = {}) => request(AddSchema, body, { aggregateId: "c", ...more });
  await port.send(token, add({}, { requestId: "used" }));
  for (const [credential, sent, expected] of [
    [token, add({ amounts: [-1] }), "9 FAILED_PRECONDITION: BELOW_ZERO: only 0 are left"],
    [token, add({}, { aggregateId: "d" }), "5 NOT_FOUND: counter d does not exist"],
    [token, add({ amounts: [1001] }), "3 INVALID_ARGUMENT: Add is invalid: amounts[0]"],
    [token, add({}, { body: { typeUrl: "a/b.C" } }), "3 INVALID_ARGUMENT: UNKNOWN_COMMAND"],
    [token, add({}, { body: undefined }), "3 INVALID_ARGUMENT: the request has no body"],
    [token, Buffer.of(255), "3 INVALID_ARGUMENT: the bytes are not a wow.v1.SendRequest"],
    [token, add({ amounts: [1] }, { requestId: "used" }), "6 ALREADY_EXISTS: REQUEST_ID_REUSED"],
    [token, add({}, { tenant: "other" }), "7 PERMISSION_DENIED: tenant and origin are for the internal port"],
    [token, add({}, { origin: { owner: "bob" } }), "7 PERMISSION_DENIED: tenant and origin"],
    [await tokenOf(bob), add(), "7 PERMISSION_DENIED: counter c belongs to another owner"],
    [undefined, add(), "16 UNAUTHENTICATED: the token is missing"],
    [frontSecret, add(), "16 UNAUTHENTICATED: the token is not valid"],
  ] as const)
    await expect(port.send(credential, sent)).rejects.toThrow(expected);
});

test("decides a request once though each try claims to be the first", async () => {
  const { world, url } = await hosted();
  const port = rawPort(url);
  const add = request(AddSchema, { amounts: [1] }, { aggregateId: "c", firstAttempt: true });
  const token = await tokenOf(alice);
  expect(await port.send(token, add)).toEqual(await port.send(token, add));
  expect(await world.decisions()).toHaveLength(2);
});

describe("a read", () => {
  test.each([false, true])(
    "is authenticated, validated and guarded like a command, unary: %s",
    async (unary) => {
      const { client } = await hosted({ unary });
      const get = (id: string, reader = client) => reader.reads(CounterService).getCounter({ id });
      await client.send(Counter, AddSchema, { amounts: [4] }, c);
      expect(await get("c")).toMatchObject({ total: 4 });
      await expect(get("")).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
      await expect(get("c", client.as("forged"))).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
      await expect(get("c", client.as(await tokenOf(bob)))).rejects.toMatchObject({
        code: "PERMISSION_DENIED",
      });
      await expect(get("c", client.as(await tokenOf({ ...alice, tenant: "other" })))).rejects.toMatchObject({
        code: "NOT_FOUND",
      });
    },
  );

  test("that watches follows commits, counts against the limit, and ends when the host stops", async () => {
    const { client, stop } = await hosted({}, { "wow.limits.watchers": "1" });
    const watch = () => client.reads(CounterService).watchCounter(c)[Symbol.asyncIterator]();
    const first = watch();
    expect((await first.next()).value.total).toBe(0);
    await expect(watch().next()).rejects.toMatchObject({ code: "RESOURCE_EXHAUSTED" });
    await client.send(Counter, AddSchema, { amounts: [4] }, c);
    expect((await first.next()).value.total).toBe(4);
    await Promise.all([stop(), expect(first.next()).rejects.toMatchObject({ code: "UNAVAILABLE" })]);
  });

  test("that watches outlasts the age at which its connection is retired", async () => {
    const { newClient } = await hosted();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const client = await newClient();
    const watch = client.reads(CounterService).watchCounter(c)[Symbol.asyncIterator]();
    await watch.next();
    for (let step = 1; step <= 30; step++) {
      await client.send(Counter, AddSchema, { amounts: [1] }, c);
      expect((await watch.next()).value.total).toBe(step);
      vi.advanceTimersByTime(4000);
    }
  });

  test("that waits for an aggregate shows nothing of one that another owner then makes", async () => {
    const { client, ports } = await hosted();
    const loaded = new Gate();
    around(ports.log, "histories", (proceed) => proceed().finally(() => void loaded.pass()));
    const next = client.reads(CounterService).watchCounter({ id: "later" })[Symbol.asyncIterator]().next();
    await loaded.reached;
    await Promise.all([
      expect(next).rejects.toMatchObject({ code: "PERMISSION_DENIED" }),
      client.as(await tokenOf(bob)).send(Counter, OpenSchema, {}, { id: "later" }),
    ]);
  });

  test("of the Manifest needs the operator role, but for the contracts", async () => {
    const { client } = await hosted();
    const operations = client.as(await tokenOf({ ...bob, roles: [] })).reads(OperationsService);
    await expect(operations.getManifest({})).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
    const { aggregates, subscriptions } = await operations.getManifest({ contractsOnly: true });
    expect([aggregates[0]?.name, subscriptions]).toEqual(["counter", []]);
  });

  test("of the Manifest tells what the service decides, and what each subscription derives", async () => {
    const { client } = await hosted();
    const { aggregates, subscriptions } = await client
      .as(await tokenOf(clerk))
      .reads(OperationsService)
      .getManifest({});
    expect(aggregates[0]).toMatchObject({
      name: "counter",
      commands: ["fixture.v1.Open", "fixture.v1.Add"],
      events: ["fixture.v1.Opened", "fixture.v1.Added"],
      errors: ["BELOW_ZERO"],
    });
    expect(subscriptions).toMatchObject([{ name: "S.h", derives: ["fixture.v1.Write"], calls: [] }]);
  });
});
