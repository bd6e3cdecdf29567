import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { anyPack } from "@bufbuild/protobuf/wkt";
import { describe, expect, test } from "vitest";
import * as pb from "#gen/fixture/v1/fixture_pb.js";
import { CommandEnvelopeSchema } from "#gen/wow/v1/envelope_pb.js";
import { Transport } from "#gen/wow/v1/log_pb.js";
import { ChangeTimerSchema } from "#gen/wow/v1/timer_pb.js";
import { Counter } from "../../fixtures/domain.fixture.js";
import { around } from "../../fixtures/faults.fixture.js";
import { operated } from "../../fixtures/operator.fixture.js";
import { back, bob, clerk, front, onCounter } from "../../fixtures/services.fixture.js";
import { useWorlds } from "../../fixtures/world.fixture.js";
import { saga } from "../../index.js";

const newWorld = useWorlds();
const stranger = { ...clerk, tenant: "other" };

/** A saga `S.h` that writes a line for each commit, and fails on those in `broken`. */
async function writing(...broken: string[]) {
  const world = newWorld();
  const faults = new Set(broken);
  const seen: string[] = [];
  const write = ({ ref, version }, context) => {
    const text = `${ref.id}${version}`;
    seen.push(text);
    if (faults.has(text)) throw new TypeError(`${text} is broken`);
    return context.command("j", pb.WriteSchema, { text });
  };
  const node = await operated(world, front(onCounter(write, { derives: [pb.WriteSchema], attempts: 1 })));
  const open = (id: string) => node.alice.send(Counter, pb.OpenSchema, {}, { id });
  const add = (id: string) => node.alice.send(Counter, pb.AddSchema, { amounts: [1] }, { id });
  const parked = async (request = {}) => (await node.operator.listParked(request)).parked;
  return { ...node, world, faults, seen, write, open, add, parked };
}

describe("parked work", () => {
  test("is listed by filter within the tenant, and retried one at a time or in bulk", async () => {
    const { world, operator, operatorOf, faults, open, parked, statusOf } = await writing("a1", "b1", "c1");
    const { flowId } = await open("a");
    for (const id of "bcd") await open(id);
    await expect.poll(parked).toHaveLength(3);
    expect(await statusOf("S.h")).toMatchObject({ kind: "saga", parked: 3n });
    const [first] = await parked({ filter: { error: "a1 is" } });
    expect(first).toMatchObject({
      key: "acme/counter/a",
      error: "TypeError: a1 is broken",
      attempts: 1,
      flowId,
    });
    expect(await parked({ filter: { key: "counter/b" } })).toHaveLength(1);
    expect(await parked({ filter: { subscription: "S.other" } })).toEqual([]);
    const foreign = await operatorOf(stranger);
    expect([(await foreign.listParked({})).parked, (await foreign.retryParked({})).count]).toEqual([[], 0n]);

    faults.clear();
    expect((await operator.retryParked({ filter: { ids: [first.id] } })).count).toBe(1n);
    await expect.poll(parked).toHaveLength(2);
    expect(await world.lines()).toEqual(["d1", "a1"]);
    await operator.retryParked({});
    await expect.poll(async () => (await world.lines()).sort()).toEqual(["a1", "b1", "c1", "d1"]);
  });

  test("that is skipped keeps its reason, frees what waits behind it, and can be brought back", async () => {
    const { world, operator, faults, open, add, parked } = await writing("a1");
    await open("a");
    await add("a");
    await expect.poll(parked).toHaveLength(2);
    await expect(operator.skipParked({})).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
    expect((await operator.skipParked({ reason: "a known bug" })).count).toBe(1n);
    await add("a");
    await expect.poll(() => world.lines()).toEqual(["a2", "a3"]);
    expect(await parked({ skipped: true })).toMatchObject([{ skipNote: "clerk: a known bug" }]);

    faults.clear();
    await operator.unskipParked({});
    await expect.poll(() => world.lines()).toEqual(["a2", "a3", "a1"]);
  });

  test("shows an unreadable record's bytes to the home tenant alone, and takes mended ones", async () => {
    const world = newWorld();
    const far = await operated(world, back);
    const near = await world.start(
      front(
        onCounter((_, context) => context.command("l", pb.PostSchema, { text: "mended" }), {
          derives: [pb.PostSchema],
        }),
      ),
    );
    let whole = new Uint8Array();
    const { send } = near.ports.broker;
    const mend = around(near.ports.broker, "send", (_proceed, topic, [{ key, value }]) => {
      whole = value;
      return send(topic, [{ key, value: value.slice(0, 9) }]);
    });
    await near.send("c", pb.OpenSchema, {});
    const list = async () => (await far.operator.listParked({ withPayload: true })).parked;
    await expect.poll(list).toHaveLength(1);
    mend();
    const [{ id, payload, error }] = await list();
    expect([[...payload], error]).toEqual([
      [...whole.slice(0, 9)],
      expect.stringContaining("UNREADABLE_RECORD"),
    ]);

    const foreign = await far.operatorOf(stranger);
    const resubmit = {
      filter: { ids: [id] },
      payload: toBinary(CommandEnvelopeSchema, fromBinary(CommandEnvelopeSchema, whole)),
    };
    expect((await foreign.listParked({})).parked).toEqual([]);
    await expect(foreign.retryParked(resubmit)).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
    await far.operator.retryParked(resubmit);
    await expect.poll(() => world.lines("back")).toEqual(["mended"]);
  });
});

describe("a subscription", () => {
  test("that is paused shows its lag and its unfinished flows, and catches up when resumed", async () => {
    const { world, operator, operatorOf, heard, open, statusOf } = await writing();
    await expect((await operatorOf(stranger)).pause({ subscription: "S.h" })).rejects.toThrow(
      "affects every tenant",
    );
    await expect(operator.pause({ subscription: "S.g" })).rejects.toThrow("did you mean S.h?");
    await operator.pause({ subscription: "S.h", reason: "a migration" });
    await heard();
    const { flowId } = await open("a");
    await open("b");
    await heard();
    expect(await world.lines()).toEqual([]);
    expect(await statusOf("S.h")).toMatchObject({ lag: 2n, paused: true, note: "clerk: a migration" });
    expect((await operator.listUnfinished({})).flows[0]).toMatchObject({
      flowId,
      reason: "unhandled",
      waitsFor: "S.h",
    });
    expect((await operator.listUnfinished({ olderThanSeconds: 3600 })).flows).toEqual([]);

    await operator.resume({ subscription: "S.h" });
    await expect.poll(() => statusOf("S.h")).toMatchObject({ lag: 0n, paused: false });
    expect((await world.lines()).sort()).toEqual(["a1", "b1"]);
  });

  test("of a saga is rewound to a position or a time only when that is asked for, and repeats no effect", async () => {
    const { world, operator, seen, open, add } = await writing();
    await open("a");
    await world.settled();
    const since = Date.now() + 1;
    await expect.poll(() => Date.now()).toBeGreaterThan(since);
    await add("a");
    await world.settled();
    await expect(operator.rewind({ subscription: "S.h" })).rejects.toThrow("must be asked for");

    const rewind = (from) => operator.rewind({ subscription: "S.h", rerunHandlers: true, from });
    await rewind({ case: "time", value: since });
    await expect.poll(() => seen).toEqual(["a1", "a2", "a2"]);
    await world.settled();
    await rewind({ case: "position", value: 1n });
    await expect.poll(() => seen.slice(3)).toEqual(["a1", "a2"]);
    await world.settled();
    expect(await world.lines()).toEqual(["a1", "a2"]);
  });

  test("that is renamed keeps its checkpoint and its request ids through an alias", async () => {
    const { world, write, open, stop } = await writing();
    await open("a");
    await world.settled();
    await stop();
    const between = await world.start(front());
    await between.send("b", pb.OpenSchema, {});
    await between.stop();

    const renamed = saga("New", (on) => ({
      name: on.commit(Counter, { alias: "S.h", derives: [pb.WriteSchema] }, write),
    }));
    const { operator } = await operated(world, front(renamed));
    await expect.poll(() => world.lines()).toEqual(["a1", "b1"]);
    await operator.rewind({ subscription: "S.h", rerunHandlers: true });
    await world.settled();
    expect(await world.lines()).toEqual(["a1", "b1"]);
  });

  test("that has lost its handler is reported with its backlog until an operator forgets it", async () => {
    const { world, stop } = await writing();
    await stop();
    const { alice, operator, statusOf } = await operated(world, front());
    await alice.send(Counter, pb.OpenSchema, {});
    expect(world.logger.lines).toContainEqual(
      expect.objectContaining({ level: "error", subscription: "S.h" }),
    );
    expect(await statusOf("S.h")).toMatchObject({ kind: "orphaned", lag: 1n });
    await expect(operator.forget({ subscription: "timers" })).rejects.toThrow(
      "not a subscription that has lost its handler",
    );
    await operator.forget({ subscription: "S.h" });
    expect(await statusOf("S.h")).toBeUndefined();
  });
});

test("an operator sends an internal command, and the log says who did and why", async () => {
  const { operator, operatorOf } = await operated(newWorld(), front());
  const sending = (schema, body) => ({
    reason: "by hand",
    request: { requestId: "r", aggregateId: "j", body: anyPack(schema, create(schema, body)) },
  });
  await operator.sendCommand(sending(pb.WriteSchema, { text: "x" }));
  const journal = { aggregate: "journal", id: "j" };
  expect((await operator.readHistory(journal)).decisions).toMatchObject([
    { operator: "clerk", reason: "by hand", transport: Transport.OPERATOR },
  ]);
  expect(fromBinary(pb.LinesSchema, (await operator.getAggregate(journal)).state.value).lines).toEqual(["x"]);

  const denied = { code: "PERMISSION_DENIED" };
  await expect((await operatorOf(bob)).sendCommand(sending(pb.WriteSchema, {}))).rejects.toMatchObject(
    denied,
  );
  await expect((await operatorOf({ ...clerk, space: "east" })).getAggregate(journal)).rejects.toMatchObject(
    denied,
  );
  await expect(operator.sendCommand(sending(ChangeTimerSchema, {}))).rejects.toMatchObject(denied);
  await expect((await operatorOf(stranger)).getAggregate(journal)).rejects.toMatchObject({
    code: "NOT_FOUND",
  });
});

test("a wait for a subscription is not over while the commit is parked there", async () => {
  const { alice, operator, faults, open, parked, world } = await writing("a1");
  const { flowId } = await open("a");
  await expect.poll(parked).toHaveLength(1);
  await world.settled();
  await expect(alice.wait(flowId, { handled: "S.h" }, { timeoutMs: 0 })).rejects.toMatchObject({
    code: "DEADLINE_EXCEEDED",
  });
  faults.clear();
  await operator.retryParked({});
  await alice.wait(flowId, { handled: "S.h" });
});
