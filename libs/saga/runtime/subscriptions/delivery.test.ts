import { describe, expect, test, vi } from "vitest";
import { OpenSchema, PostSchema, WriteSchema } from "#gen/fixture/v1/fixture_pb.js";
import { around, Gate, outage } from "../../fixtures/faults.fixture.js";
import { back, front, onCounter } from "../../fixtures/services.fixture.js";
import { useWorlds, type World } from "../../fixtures/world.fixture.js";
import { RejectedError, UnavailableError } from "../../index.js";
import { addOne, ids, noting, openAll } from "./noting.fixture.js";

const newWorld = useWorlds();
const logged = (world: World, text: string) => world.logger.lines.filter(({ message }) => message === text);

describe("a handler that fails", () => {
  test("is retried at doubling intervals, and parks nothing if it then succeeds", async () => {
    let failures = 3;
    const { handled, service } = noting(() => failures-- > 0 && Promise.reject(new Error("not yet")));
    const world = newWorld();
    const { send, ports } = await world.start(service, { "wow.delivery.backoff-ms": "7" });
    const after = vi.spyOn(ports.clock, "after");
    await send("c", OpenSchema, {});
    await world.settled();
    expect(after.mock.calls.map(([ms]) => ms).filter((ms) => ms < 100)).toEqual([7, 14, 28]);
    expect([handled, await world.parked()]).toEqual([["c@1"], []]);
  });

  test.each([
    ["after the attempts of the settings", new TypeError("no"), {}, 5, "TypeError: no"],
    ["after its own attempts", "a\0b", { attempts: 2 }, 2, "thrown: a\uFFFDb"],
    ["at once for a rejection", new RejectedError({ code: "NEVER", message: "no" }), {}, 1, "NEVER: no"],
  ])("is parked %s, with the error", async (_name, thrown, options, attempts, error) => {
    const fail = vi.fn(() => Promise.reject(thrown));
    const world = newWorld();
    await (await world.start(noting(fail, options).service)).send("c", OpenSchema, {});
    await world.settled();
    expect(await world.parked()).toMatchObject([
      { subscription: "S.h", key: "acme/counter/c", attempts, error },
    ]);
    expect(fail).toHaveBeenCalledTimes(attempts);
  });

  test("holds back its aggregate's later commits, on the next replica too, and no other's", async () => {
    let broken = true;
    const { handled, service } = noting((id) => broken && id === "c" && Promise.reject(new Error("no")));
    const world = newWorld();
    const first = await world.start(service);
    await Promise.all([first.send("c", OpenSchema, {}), first.send("other", OpenSchema, {})]);
    await world.settled();
    broken = false;
    await addOne(first);
    await world.settled();
    await first.crash();
    const second = await world.start(service);
    await Promise.all([addOne(second), addOne(second, "other")]);
    await world.settled();
    expect(handled.splice(0)).toEqual(["other@1", "other@2"]);

    await world.retryParked();
    await expect.poll(() => world.parked()).toEqual([]);
    await addOne(second);
    await world.settled();
    expect(handled).toEqual(["c@1", "c@2", "c@3", "c@4"]);
  });

  test("is retried by itself once parked, until it succeeds", async () => {
    let broken = true;
    const { handled, service } = noting(() => broken && Promise.reject(new Error("no")), { attempts: 1 });
    const world = newWorld();
    await (await world.start(service, { "wow.delivery.parked-retry-ms": "1" })).send("c", OpenSchema, {});
    await expect.poll(async () => (await world.parked())[0]?.attempts ?? 0).toBeGreaterThan(2);
    broken = false;
    await expect.poll(() => world.parked()).toEqual([]);
    expect(handled).toEqual(["c@1"]);
  });

  test("by never returning hits its deadline, and its signal aborts", async () => {
    const signals: AbortSignal[] = [];
    const hang = (id: string, signal: AbortSignal) =>
      id === "hung" && signals.push(signal) && new Gate().pass();
    const { handled, service } = noting(hang, { attempts: 2 });
    const world = newWorld();
    const { send } = await world.start(service, { "wow.delivery.handler-timeout-ms": "50" });
    await Promise.all(["hung", "fine"].map((id) => send(id, OpenSchema, {})));
    await world.settled();
    expect(await world.parked()).toMatchObject([
      { error: "HANDLER_TIMEOUT: S.h did not return within 50 ms" },
    ]);
    expect([handled, signals.map(({ aborted }) => aborted)]).toEqual([["fine@1"], [true, true]]);
  });
});

test("a handler runs no more inputs at once than its concurrency", async () => {
  const gate = new Gate();
  const { handled, service } = noting(() => gate.pass(), { concurrency: 3 });
  const world = newWorld();
  await openAll(await world.start(service));
  await world.decisions();
  expect(gate.arrivals).toBe(3);
  gate.open();
  await world.settled();
  expect(handled).toHaveLength(ids.length);
});

describe("an outage parks nothing, and work resumes without new traffic, when it is", () => {
  const oneAttempt = { "wow.delivery.attempts": "1" };

  test("the database's", async () => {
    const gate = new Gate();
    const world = newWorld();
    const handle: Parameters<typeof onCounter>[0] = (_commit, context) =>
      gate.pass().then(() => context.command(WriteSchema, { text: "a" }));
    const replica = await world.start(front(onCounter(handle, { derives: [WriteSchema] })), oneAttempt);
    await replica.send("c", OpenSchema, {});
    replica.connection.down = true;
    gate.open();
    await expect.poll(() => gate.arrivals > 5 && !replica.node.ready).toBe(true);
    replica.connection.down = false;
    await world.settled();
    expect([await world.lines(), await world.parked()]).toEqual([["a"], []]);
    await expect.poll(() => replica.node.ready).toBe(true);
  });

  test("the broker's, which is reported once", async () => {
    const world = newWorld();
    const posting = onCounter((_, context) => context.command(PostSchema, { text: "a" }), {
      derives: [PostSchema],
    });
    const replica = await world.start(front(posting), oneAttempt);
    await world.start(back);
    let refused = 0;
    const mend = around(replica.ports.broker, "send", (_proceed, _topic, records) => {
      refused += records.length;
      return outage();
    });
    await openAll(replica);
    await expect.poll(() => refused).toBeGreaterThan(ids.length + 5);
    mend();
    await world.settled();
    expect([(await world.lines("back")).length, await world.parked()]).toEqual([ids.length, []]);
    expect([logged(world, "paused by an outage").length, logged(world, "resumed").length]).toEqual([1, 1]);
  });

  test("one that outlasts its lease, after which the next is reported too", async () => {
    const { service } = noting(outage);
    const world = newWorld();
    const { send, ports } = await world.start(service, oneAttempt);
    await send("c", OpenSchema, {});
    await expect.poll(() => logged(world, "paused by an outage").length).toBe(1);
    const [{ subscription }] = logged(world, "paused by an outage");
    await ports.coordination.rewind(subscription, { position: 0, time: 0 });
    await expect.poll(() => logged(world, "paused by an outage").length).toBe(2);
  });

  test("the cause of what a handler throws", async () => {
    let failures = 5;
    const error = new Error("the charge failed", { cause: new UnavailableError("the provider is down") });
    const { handled, service } = noting(() => failures-- > 0 && Promise.reject(error));
    const world = newWorld();
    await (await world.start(service, oneAttempt)).send("c", OpenSchema, {});
    await world.settled();
    expect([handled, await world.parked()]).toEqual([["c@1"], []]);
  });
});
