import { describe, expect, test, vi } from "vitest";
import * as pb from "#gen/fixture/v1/fixture_pb.js";
import { added, Counter, Ledger } from "../../fixtures/domain.fixture.js";
import { around, outage } from "../../fixtures/faults.fixture.js";
import { operated } from "../../fixtures/operator.fixture.js";
import { front, onCounter } from "../../fixtures/services.fixture.js";
import { nodeWithoutPorts, useWorlds } from "../../fixtures/world.fixture.js";
import { aggregate, contract, reactor, saga, service, UnknownOutcomeError, upcaster } from "../../index.js";
import { traceIdOf } from "../tracing.js";

const newWorld = useWorlds();
const counter = {
  context: "front",
  aggregate: "counter",
  commands: [pb.OpenSchema, pb.AddSchema],
  published: true,
};
/** The counter as another context knows it. It has not heard of `Opened`. */
const CounterContract = contract({ ...counter, events: [pb.AddedSchema] });
const publisher = service({ context: "front", aggregates: [{ ...Counter, published: true }] });

/** Posts each amount to a ledger. */
function follower(options = {}, see = (_amount: number, _input: unknown) => {}) {
  const follow = saga("F", (on) => ({
    h: on.event(
      CounterContract,
      pb.AddedSchema,
      { ...options, derives: [pb.PostSchema] },
      (input, context) => {
        see(input.event.amount, input);
        return context.command("l", pb.PostSchema, { text: `${input.ref.id}${input.event.amount}` });
      },
    ),
  }));
  return service({ context: "back", aggregates: [Ledger], setup: () => ({ sagas: [follow] }) });
}

async function published(...amounts: number[]) {
  const world = newWorld();
  const near = await world.start(publisher);
  const add = (amount: number, id = "c") => near.send(id, pb.AddSchema, { amounts: [amount] });
  for (const id of ["c", "d"]) await near.send(id, pb.OpenSchema, {});
  for (const amount of amounts) await add(amount);
  await world.settled();
  return { world, near, add };
}

describe("another context's stream", () => {
  test("is followed from its beginning, in order, with events but no state, in the same flow and trace", async () => {
    const { world, add } = await published(1, 2);
    const see = vi.fn();
    await world.start(follower({}, see));
    const last = await add(3);
    await expect.poll(() => world.lines("back")).toEqual(["c1", "c2", "c3"]);
    expect(see).toHaveBeenLastCalledWith(3, {
      ref: last.ref,
      owner: "alice",
      space: "",
      version: 4,
      time: last.time,
      event: added(3),
      state: undefined,
    });
    const posted = (await world.decisions("back")).at(-1);
    expect(posted).toMatchObject({ flowId: last.flowId, causeId: last.commandId, owner: "alice" });
    expect(traceIdOf(posted)).toBe(traceIdOf(last));
  });

  test.each([
    ["the handler's start", { start: "end" }, {}, ["c2"]],
    [
      "the setting, over the handler's start",
      { start: "end" },
      { "wow.subscriptions.[F.h].start": "beginning" },
      ["c1", "c2"],
    ],
    ["the setting", {}, { "wow.subscriptions.[F.h].start": "end" }, ["c2"]],
  ])("is first read from where %s says", async (_, options, settings, lines) => {
    const { world, add } = await published(1);
    await world.start(follower(options), settings);
    const groups = () =>
      world.database.query(`select from "wow-inbox".groups where name = $1`, [`${world.name}.back.F.h`]);
    await expect.poll(groups).toHaveLength(1);
    await add(2);
    await expect.poll(() => world.lines("back")).toEqual(lines);
  });

  test("is read on from its checkpoint, whatever the start says", async () => {
    const { world, add } = await published(1);
    const first = await world.start(follower());
    await expect.poll(() => world.lines("back")).toEqual(["c1"]);
    await first.stop();
    await add(2);
    const see = vi.fn();
    await world.start(follower({ start: "end" }, see));
    await expect.poll(() => world.lines("back")).toEqual(["c1", "c2"]);
    expect(see).toHaveBeenCalledOnce();
  });

  test("loses and repeats nothing when the broker's acknowledgements are lost", async () => {
    const { world, near, add } = await published();
    await world.start(follower());
    let sends = 0;
    const mend = around(near.ports.broker, "send", (proceed) =>
      ++sends > 3 ? proceed() : proceed().then(outage),
    );
    for (const amount of [1, 2, 3]) await add(amount);
    await world.settled();
    mend();
    expect(sends).toBeGreaterThan(3);
    expect(await world.lines("back")).toEqual(["c1", "c2", "c3"]);
  });

  test("parks one aggregate with its later commits, and garbage too, while the others go on", async () => {
    const { world, near, add } = await published();
    let broken = true;
    await world.start(
      follower({}, (amount) => {
        if (broken && amount === 13) throw new TypeError("unlucky");
      }),
    );
    await near.ports.broker.send(`${world.name}.front.counter.events`, [
      { key: "k", value: Uint8Array.of(255) },
    ]);
    await add(13);
    await add(14);
    await add(1, "d");
    await expect
      .poll(() => world.parked("back"))
      .toMatchObject([
        { subscription: "F.h", kind: "event", error: expect.stringContaining("UNREADABLE_RECORD") },
        { key: "acme/front.counter/c", error: "TypeError: unlucky" },
        { key: "acme/front.counter/c", error: "" },
      ]);
    await expect.poll(() => world.lines("back")).toEqual(["d1"]);
    broken = false;
    await world.retryParked("back");
    await expect.poll(() => world.lines("back")).toEqual(["d1", "c13", "c14"]);
  });

  test("is replayed from a time without repeating an effect", async () => {
    const { world, add } = await published(1);
    const since = Date.now() + 1;
    await expect.poll(() => Date.now()).toBeGreaterThan(since);
    await add(2);
    const seen: number[] = [];
    const { operator } = await operated(
      world,
      follower({}, (amount) => seen.push(amount)),
    );
    await expect.poll(() => world.lines("back")).toEqual(["c1", "c2"]);
    await operator.rewind({ subscription: "F.h", rerunHandlers: true, from: { case: "time", value: since } });
    await expect.poll(() => seen).toEqual([1, 2, 2]);
    await add(3);
    await expect.poll(() => world.lines("back")).toEqual(["c1", "c2", "c3"]);
  });

  test("carries only the events that its contract lists, and no handler may wait for another", async () => {
    const world = newWorld();
    const seen: number[] = [];
    const listed = { ...Counter, published: [pb.AddedSchema] };
    const stream = contract({ ...counter, events: Counter.events, published: listed.published });
    const watching = saga("F", (on) => ({
      h: on.commit(stream, {}, ({ version }) => void seen.push(version)),
    }));
    const near = await world.start(service({ context: "front", aggregates: [listed] }));
    await world.start(service({ context: "back", aggregates: [], setup: () => ({ sagas: [watching] }) }));
    await near.send("c", pb.OpenSchema, {});
    await near.send("c", pb.AddSchema, { amounts: [1] });
    await expect.poll(() => seen).toEqual([2]);

    const waiting = saga("F", (on) => ({ h: on.event(stream, pb.OpenedSchema, {}, () => {}) }));
    const far = service({ context: "back", aggregates: [], setup: () => ({ sagas: [waiting] }) });
    expect(() => nodeWithoutPorts(far, {})).toThrow("F.h takes Opened, which front.counter does not publish");
  });

  test("must be published, and needs a broker at both ends", () => {
    const unpublished = saga("F", (on) => ({
      h: on.commit({ ...CounterContract, published: false }, {}, () => {}),
    }));
    const far = service({ context: "back", aggregates: [], setup: () => ({ sagas: [unpublished] }) });
    expect(() => nodeWithoutPorts(far, {})).toThrow(
      "F.h follows front.counter, whose contract is not published",
    );
    expect(() => nodeWithoutPorts(follower(), {})).toThrow(
      "F.h follows another context's stream: set wow.kafka.bootstrap-servers",
    );
    expect(() => nodeWithoutPorts(publisher, {})).toThrow(
      "counter is published: set wow.kafka.bootstrap-servers",
    );
  });
});

test("an upcaster reads old events as new ones, for loads and for handlers", async () => {
  const world = newWorld();
  const old = await world.start(front());
  await old.send("c", pb.OpenSchema, { start: 5 });
  await old.stop();

  const upcasters = [upcaster(pb.OpenedSchema, ({ start }) => [added(start - 1), added(1)])];
  const Renewed = aggregate(contract({ ...counter, published: false, events: [pb.AddedSchema], upcasters }), {
    state: pb.CounterSchema,
    creates: [],
    decide: { Open: () => [], Add: () => [] },
    evolve: { Added: (state, { amount }) => ({ ...state, total: state.total + amount }) },
  });
  const seen: number[][] = [];
  const sagas = [
    saga("S", (on) => ({
      h: on.event(
        Renewed,
        pb.AddedSchema,
        { start: "beginning" },
        ({ event, state }) => void seen.push([event.amount, state.total]),
      ),
    })),
  ];
  await world.start(service({ context: "front", aggregates: [Renewed], setup: () => ({ sagas }) }));
  await expect
    .poll(() => seen)
    .toEqual([
      [4, 5],
      [1, 5],
    ]);
});

describe("a reactor", () => {
  function charging(outside: { charge(key: string): void; find(key: string): boolean }) {
    const note = (text: string, context) => context.command("j", pb.WriteSchema, { text });
    return reactor("R", (on) => ({
      h: on.commit(
        Counter,
        {
          derives: [pb.WriteSchema],
          lookUp: (_, context) => (outside.find(context.idempotencyKey) ? note("found", context) : undefined),
        },
        (_, context) => {
          outside.charge(context.idempotencyKey);
          return note("charged", context);
        },
      ),
    }));
  }

  test("looks an unknown outcome up before it tries again, under the same idempotency key", async () => {
    const world = newWorld();
    const steps: string[][] = [];
    const outside = {
      charge(key: string) {
        steps.push(["charge", key]);
        throw new UnknownOutcomeError("no answer");
      },
      find: (key: string) => steps.push(["find", key]) > 2,
    };
    await (await world.start(front(charging(outside)))).send("c", pb.OpenSchema, {});
    await expect.poll(() => world.lines()).toEqual(["found"]);
    expect(steps.map(([step]) => step)).toEqual(["charge", "find", "charge", "find"]);
    expect(new Set(steps.map(([, key]) => key)).size).toBe(1);
  });

  test("looks it up after a crash too", async () => {
    const world = newWorld();
    const charges: string[] = [];
    const outside = {
      charge: (key: string) => void charges.push(key),
      find: (key: string) => charges.includes(key),
    };
    const first = await world.start(front(charging(outside)));
    around(first.ports.coordination, "checkpoint", outage);
    await first.send("c", pb.OpenSchema, {});
    await expect.poll(() => world.lines()).toEqual(["charged"]);
    await first.crash();
    await world.start(front(charging(outside)));
    await world.settled();
    expect([charges.length, await world.lines()]).toEqual([1, ["charged"]]);
  });

  test("keeps to its limits on concurrency and attempts", async () => {
    const world = newWorld();
    let [running, most, tries] = [0, 0, 0];
    const failing = async () => {
      tries++;
      most = Math.max(most, ++running);
      await world.decisions();
      running--;
      throw new Error("no");
    };
    const { send } = await world.start(front(onCounter(failing, { concurrency: 2, attempts: 3 })));
    await Promise.all([..."abcdef"].map((id) => send(id, pb.OpenSchema, {})));
    await expect.poll(() => world.parked()).toHaveLength(6);
    expect({ most, tries }).toEqual({ most: 2, tries: 18 });
  });
});
