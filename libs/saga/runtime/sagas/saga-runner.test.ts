import { describe, expect, test, vi } from "vitest";
import {
  AddedSchema,
  AddSchema,
  DescribeSchema,
  FillSchema,
  HoldSchema,
  OpenSchema,
  PostSchema,
  WriteSchema,
} from "#gen/fixture/v1/fixture_pb.js";
import { Transport } from "#gen/wow/v1/log_pb.js";
import { added, Counter, Journal } from "../../fixtures/domain.fixture.js";
import { around, gateBefore, outage } from "../../fixtures/faults.fixture.js";
import { alice, back, bob, clerk, front, onCounter } from "../../fixtures/services.fixture.js";
import { useWorlds } from "../../fixtures/world.fixture.js";
import { type HandlerContext, refTo, type Saga, saga } from "../../index.js";
import { posts, startBoth, writes } from "./two-contexts.fixture.js";

const newWorld = useWorlds();
const run = (...sagas: Saga[]) => startBoth(newWorld(), sagas);

describe("a handler", () => {
  test("takes each event of its type or each commit once, with the state after the whole commit", async () => {
    const [perEvent, perCommit] = [vi.fn(), vi.fn()];
    const { world, near } = await run(
      saga("S", (on) => ({
        perEvent: on.event(Counter, AddedSchema, {}, perEvent),
        perCommit: on.commit(Counter, {}, perCommit),
      })),
    );
    for (const amounts of [[1, 2], [], [-9]]) await near.send("c", AddSchema, { amounts });
    await near.send("", DescribeSchema, { text: "another type of aggregate" });
    await world.settled();
    const commit = { ref: refTo(Counter, "acme", "c"), owner: "alice", version: 2, state: { total: 3 } };
    expect(perEvent.mock.calls.map(([input]) => input)).toMatchObject([
      { ...commit, event: added(1) },
      { ...commit, event: added(2) },
    ]);
    expect(perCommit.mock.calls.map(([input]) => input)).toMatchObject([
      { version: 1 },
      { ...commit, events: [added(1), added(2)] },
    ]);
  });

  test("returns one command, a list or nothing, and the runtime sends them in order", async () => {
    const { world, near } = await run(
      onCounter(({ version }, context) => {
        const write = (text: string) => context.command("j", WriteSchema, { text });
        return [write("one"), undefined, Promise.resolve([write("first"), write("second")])][version - 1];
      }, writes),
    );
    for (const _ of [2, 3]) await near.send("c", AddSchema, { amounts: [1] });
    await world.settled();
    expect(await world.lines()).toEqual(["one", "first", "second"]);
    expect(await world.parked()).toEqual([]);
  });

  test("that returns an undeclared command is parked at once, and none of its commands is sent", async () => {
    const { world } = await run(
      onCounter(
        (_commit, context) => [
          context.command("j", WriteSchema, { text: "a" }),
          context.command(OpenSchema, {}),
        ],
        writes,
      ),
    );
    expect(await world.parked()).toMatchObject([
      { attempts: 1, error: expect.stringContaining("S.h does not declare fixture.v1.Open") },
    ]);
    expect(await world.decisions()).toHaveLength(1);
  });

  test("is a subscription of its own, which another's failure does not hold up", async () => {
    const { world, near } = await run(
      saga("S", (on) => ({
        fails: on.commit(Counter, {}, () => Promise.reject(new Error("no"))),
        works: on.commit(Counter, writes, (_commit, context) =>
          context.command("j", WriteSchema, { text: "a" }),
        ),
      })),
    );
    const names = (await near.ports.coordination.checkpoints()).map(({ subscription }) => subscription);
    expect(new Set(names)).toEqual(new Set(["S.fails", "S.works"]));
    expect(await world.parked()).toMatchObject([{ subscription: "S.fails" }]);
    expect(await world.decisions("front", "journal")).toMatchObject([{ subscription: "S.works" }]);
  });
});

describe("a derived command", () => {
  test("goes to an id, a new aggregate, a ref in any tenant, or a new aggregate of a type", async () => {
    const { world } = await run(
      onCounter(
        (_commit, context) => [
          context.command("j", WriteSchema, { text: "a" }),
          context.command(WriteSchema, { text: "b" }),
          context.command(refTo(Journal, "other", "k"), WriteSchema, { text: "c" }),
          context.command(Journal, WriteSchema, { text: "d" }),
        ],
        writes,
      ),
    );
    const refs = (await world.decisions("front", "journal")).map(({ ref }) => `${ref?.tenant}/${ref?.id}`);
    const assigned = expect.stringMatching(/^acme\/[\da-f-]{36}$/);
    expect(refs).toEqual(["acme/j", assigned, "other/k", assigned]);
    expect(refs[1]).not.toBe(refs[3]);
  });

  test("is the same request when its commit is handled again, also by reordered code", async () => {
    const commands = (context: HandlerContext) => [
      () => context.command("j", WriteSchema, { text: "to j" }),
      () => context.command(WriteSchema, { text: "to a new one" }),
      () => context.command(context.ids.next(), WriteSchema, { text: "to one that it names" }),
    ];
    const world = newWorld();
    const first = await world.start(
      front(onCounter((_, context) => commands(context).map((make) => make()), writes)),
    );
    around(first.ports.coordination, "checkpoint", outage);
    await first.send("c", OpenSchema, {});
    await expect.poll(() => world.lines()).toHaveLength(3);
    await first.crash();

    // Were ids counted by their place alone, the added command would be taken for an old one.
    const reordered = vi.fn((_, context) => [
      context.command("k", WriteSchema, { text: "added" }),
      ...commands(context)
        .reverse()
        .map((make) => make()),
    ]);
    await world.start(front(onCounter(reordered, writes)));
    await world.settled();
    expect(reordered).toHaveBeenCalledTimes(1);
    expect((await world.lines()).slice(3)).toEqual(["added"]);
  });

  test("keeps its first decision when a retry derives another body", async () => {
    let attempt = 0;
    const world = newWorld();
    const handle = (_: unknown, context: HandlerContext) =>
      context.command("j", WriteSchema, { text: `${++attempt}` });
    const { send, ports } = await world.start(front(onCounter(handle, writes)));
    around(ports.log, "append", (proceed) => (attempt === 1 ? proceed().then(outage) : proceed()));
    await send("c", OpenSchema, {});
    await world.settled();
    expect([attempt, await world.lines(), await world.parked()]).toEqual([2, ["1"], []]);
  });

  test("never collides with that of another call, event, commit, aggregate or handler", async () => {
    const twice = (_: unknown, context: HandlerContext<typeof WriteSchema, never>) =>
      [1, 2].map(() => context.command("j", WriteSchema, { text: "same" }));
    const { world, near } = await run(
      saga("S", (on) => ({
        a: on.event(Counter, AddedSchema, writes, twice),
        b: on.event(Counter, AddedSchema, writes, twice),
      })),
    );
    await near.send("d", OpenSchema, {});
    for (const id of ["c", "c", "d"]) await near.send(id, AddSchema, { amounts: [1, 1] });
    await world.settled();
    expect(await world.lines()).toHaveLength(3 * 2 * 2 * 2);
  });

  test("carries its commit's operator, owner, space and flow, as do those of its receipt's handler", async () => {
    const { world, near } = await run(
      saga("S", (on) => ({
        post: on.event(Counter, AddedSchema, posts, (_event, context) =>
          context.command(PostSchema, { text: "a" }),
        ),
        write: on.committed(PostSchema, writes, (_receipt, context) =>
          context.command(WriteSchema, { text: "b" }),
        ),
      })),
    );
    await near.send("east", OpenSchema, {}, { as: { ...alice, space: "east" } });
    const commit = await near.send("east", AddSchema, { amounts: [1] }, { as: clerk });
    await world.settled();
    const carried = { operator: "clerk", owner: "alice", space: "east", flowId: commit.flowId };
    const [posted] = await world.decisions("back");
    expect(posted).toMatchObject({ ...carried, causeId: commit.commandId });
    expect(await world.decisions("front", "journal")).toMatchObject([
      { ...carried, causeId: posted?.commandId },
    ]);
  });

  test("is kept from another owner's aggregate, unless that is the tenant's or the handler acts for all", async () => {
    const rejected = vi.fn();
    const write = (text: string) => (_: unknown, context: HandlerContext<typeof WriteSchema, never>) =>
      context.command("shared", WriteSchema, { text });
    const { world, near, far } = await run(
      saga("S", (on) => ({
        forOwner: on.commit(Counter, writes, write("for the owner")),
        forAll: on.event(Counter, AddedSchema, { ...writes, wholeTenant: true }, write("for all")),
        hold: on.event(Counter, AddedSchema, { derives: [HoldSchema] }, ({ ref }, context) =>
          context.command("s", HoldSchema, { partner: ref.id, quantity: 1 }),
        ),
        rejected: on.rejected("*", rejected),
      })),
    );
    await far.send("s", FillSchema, { quantity: 1 }, { as: clerk });
    await near.send("bobs", OpenSchema, {}, { as: bob });
    await near.send("bobs", AddSchema, { amounts: [1] }, { as: bob });
    await world.settled();
    expect(await world.lines()).toEqual(["for the owner", "for all"]);
    expect(rejected.mock.calls.map(([{ error }]) => error.code)).toEqual([
      "PERMISSION_DENIED",
      "PERMISSION_DENIED",
    ]);
    expect((await world.decisions("back")).at(-1)).toMatchObject({ operator: "bob", version: 2 });
  });
});

describe("a hop", () => {
  const lowest = async ({ checkpoints }: { checkpoints(): Promise<{ position: number }[]> }) =>
    Math.min(...(await checkpoints()).map(({ position }) => position));

  test("within the context uses no broker, and ends at the command's commit", async () => {
    const world = newWorld();
    const handle = (_: unknown, context: HandlerContext) => context.command("j", WriteSchema, { text: "a" });
    const first = await world.start(front(onCounter(handle, writes)));
    const sent = vi.spyOn(first.ports.broker, "send");
    const opening = first.send("c", OpenSchema, {});
    const undo = around(first.ports.log, "append", (proceed) => {
      undo();
      gateBefore(first.ports.log, "append");
      return proceed();
    });
    await opening;
    await first.stop(0);
    expect(await lowest(first.ports.coordination)).toBe(0);

    await world.start(front(onCounter(handle, writes)));
    await world.settled();
    expect(await world.decisions("front", "journal")).toMatchObject([{ transport: Transport.LOCAL }]);
    expect(sent).not.toHaveBeenCalled();
  });

  test("to another context ends when the broker has the command, on that context's topic", async () => {
    const world = newWorld();
    const service = front(onCounter((_, context) => context.command("l", PostSchema, { text: "a" }), posts));
    const first = await world.start(service);
    const gate = gateBefore(first.ports.broker, "send");
    await first.send("c", OpenSchema, {});
    await gate.reached;
    await first.stop(0);
    expect(await lowest(first.ports.coordination)).toBe(0);

    const second = world.prepare(service);
    const sent = vi.spyOn(second.ports.broker, "send");
    await second.node.start();
    await expect.poll(() => lowest(second.ports.coordination)).toBe(1);
    expect(sent.mock.calls).toEqual([
      [`${world.name}.back.commands`, [{ key: "acme/ledger/l", value: expect.anything() }]],
    ]);
  });

  test("is taken only by a node with command intake", async () => {
    const world = newWorld();
    const near = await world.start(
      front(onCounter((_, context) => context.command(PostSchema, { text: "a" }), posts)),
    );
    const closed = world.prepare(back, { "wow.kafka.command-intake": "false" });
    const consume = vi.spyOn(closed.ports.broker, "consume");
    await closed.node.start();
    await near.send("c", OpenSchema, {});
    await world.settled();
    expect(consume).not.toHaveBeenCalled();
    await world.start(back);
    await world.settled();
    expect(await world.decisions("back")).toMatchObject([{ transport: Transport.BROKER }]);
  });
});
