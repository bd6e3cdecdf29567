import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { describe, expect, test, vi } from "vitest";
import { AddedSchema, AddSchema, PostSchema, WriteSchema } from "#gen/fixture/v1/fixture_pb.js";
import { CommandEnvelopeSchema } from "#gen/wow/v1/envelope_pb.js";
import { Counter, journalNamed, total } from "../../fixtures/domain.fixture.js";
import { around, gateBefore } from "../../fixtures/faults.fixture.js";
import { back, front, onCounter } from "../../fixtures/services.fixture.js";
import { useWorlds } from "../../fixtures/world.fixture.js";
import { refTo, type Saga, saga } from "../../index.js";
import { posts, startBoth, writes } from "./two-contexts.fixture.js";

const newWorld = useWorlds();
const run = (...sagas: Saga[]) => startBoth(newWorld(), sagas);

describe.each([
  { where: "the same context", schema: WriteSchema, context: "front", aggregate: "journal" },
  { where: "another context", schema: PostSchema, context: "back", aggregate: "ledger" },
])("the receipt of a command for $where", ({ schema, context, aggregate }) => {
  type Handlers = Parameters<typeof saga>[1];
  const sending = (texts: string[], handlers: Handlers = () => ({})) =>
    saga("S", (on) => ({
      send: on.commit(Counter, { derives: [schema] }, (_commit, context) =>
        texts.map((text) => context.command("target", schema, { text })),
      ),
      ...handlers(on),
    }));
  const about = {
    commandType: schema.typeName,
    ref: { tenant: "acme", context, aggregate, id: "target" },
    aggregateId: "target",
    executionId: { subscription: "S.send", ref: refTo(Counter, "acme", "c"), version: 1 },
  };

  test("tells the committed handler the source, the target and the result, of a no-op too", async () => {
    const committed = vi.fn();
    const { world } = await run(sending(["a", ""], (on) => ({ committed: on.committed(schema, committed) })));
    const decisions = await world.decisions(context, aggregate);
    expect(committed.mock.calls.map(([receipt]) => receipt)).toMatchObject(
      decisions.map(({ commandId }) => ({ ...about, commandId, result: total(1) })),
    );
    expect(committed).toHaveBeenCalledTimes(2);
    expect(committed.mock.calls[0]?.[0]).not.toHaveProperty("state");
  });

  test("tells the rejected handler the error, of an invalid command too, and not the body", async () => {
    const rejected = vi.fn();
    await run(sending(["x".repeat(201), "reject"], (on) => ({ rejected: on.rejected(schema, rejected) })));
    const receipts = rejected.mock.calls.map(([receipt]) => receipt);
    expect(receipts).toMatchObject([
      { ...about, error: { code: "INVALID_ARGUMENT", violations: [{ field: "text" }] } },
      { ...about, error: { code: "UNWANTED", message: "nobody wants that", extensions: { text: "reject" } } },
    ]);
    expect(Object.keys(receipts[0]).sort()).toEqual([...Object.keys(about), "commandId", "error"].sort());
  });

  test("parks the source when a rejection has no handler, until a retry finds one that accepts it", async () => {
    const { world, near } = await run(sending(["reject"]));
    await near.send("c", AddSchema, { amounts: [1] });
    await world.settled();
    const lane = { subscription: "S.send", key: "acme/counter/c" };
    expect(await world.parked()).toMatchObject([
      {
        ...lane,
        kind: "receipt",
        error: expect.stringContaining("was rejected (UNWANTED: nobody wants that)"),
      },
      { ...lane, kind: "commit", error: "" },
    ]);
    await near.stop();

    const accept = vi.fn();
    await world.start(front(sending(["reject"], (on) => ({ accept: on.rejected(schema, accept) }))));
    await world.retryParked();
    await expect
      .poll(() => accept.mock.calls.map(([{ executionId }]) => executionId.version))
      .toEqual([1, 2]);
    await expect.poll(() => world.parked()).toEqual([]);
  });

  test("goes to the wildcard handler of its own saga, unless the command has its own", async () => {
    const [own, wildcard, stranger] = [vi.fn(), vi.fn(), vi.fn()];
    await run(
      sending(["a", "reject"], (on) => ({
        anyCommitted: on.committed("*", wildcard),
        anyRejected: on.rejected("*", wildcard),
        rejected: on.rejected(schema, own),
      })),
      saga("Stranger", (on) => ({ committed: on.committed("*", stranger) })),
    );
    expect(wildcard.mock.calls).toMatchObject([[{ result: total(1) }, {}]]);
    expect(own.mock.calls).toMatchObject([[{ error: { code: "UNWANTED" } }, {}]]);
    expect(stranger).not.toHaveBeenCalled();
  });
});

describe("through the broker", () => {
  const poster = (handlers: Parameters<typeof saga>[1]) =>
    saga("S", (on) => ({
      post: on.event(Counter, AddedSchema, posts, ({ event }, context) =>
        context.command("l", PostSchema, { text: event.amount > 0 ? "a" : "reject" }),
      ),
      ...handlers(on),
    }));
  const noting = (on: Parameters<Parameters<typeof saga>[1]>[0]) => ({
    committed: on.committed(PostSchema, writes, (_, context) =>
      context.command("j", WriteSchema, { text: "yes" }),
    ),
    rejected: on.rejected("*", writes, (_, context) => context.command("j", WriteSchema, { text: "no" })),
  });

  test("a commit gets a receipt only if a handler wants one, and a rejection always", async () => {
    const { world, near, far } = await run(poster((on) => ({ rejected: on.rejected("*", () => {}) })));
    const receipts = vi.spyOn(far.ports.broker, "send");
    await near.send("c", AddSchema, { amounts: [1, 0] });
    await world.settled();
    expect(await world.decisions("back")).toHaveLength(2);
    expect(receipts.mock.calls).toEqual([
      [`${world.name}.front.receipts`, [{ key: "acme/counter/c", value: expect.anything() }]],
    ]);
    expect(await world.parked()).toEqual([]);
  });

  test("a duplicate sends its receipt again, and each outcome still takes effect once", async () => {
    const { world, near, far } = await run(poster(noting));
    const receipts = vi.spyOn(far.ports.broker, "send");
    around(near.ports.broker, "send", (proceed) => proceed().then(proceed));
    await near.send("c", AddSchema, { amounts: [1, 0] });
    await world.settled();
    expect(receipts.mock.calls.flatMap(([, records]) => records)).toHaveLength(4);
    expect([await world.lines("back"), await world.lines()]).toEqual([["a"], ["yes", "no"]]);
  });

  test("a command is taken again if its node dies before the receipt is sent", async () => {
    const { world, near, far } = await run(poster(noting));
    const gate = gateBefore(far.ports.broker, "send");
    await near.send("c", AddSchema, { amounts: [1] });
    await gate.reached;
    await far.crash();
    await world.start(back);
    await world.settled();
    expect([await world.lines("back"), await world.lines()]).toEqual([["a"], ["yes"]]);
  });

  test("garbage is parked with its bytes, and what follows it completes", async () => {
    const { world, near } = await run(poster(noting));
    const garbage = [Uint8Array.of(255, 0, 255), new Uint8Array()];
    for (const topic of ["back.commands", "front.receipts"])
      for (const value of garbage)
        await near.ports.broker.send(`${world.name}.${topic}`, [{ key: "key", value }]);
    await near.send("c", AddSchema, { amounts: [1] });
    await world.settled();
    expect(await world.lines()).toEqual(["yes"]);
    for (const context of ["back", "front"])
      expect(await world.parked(context)).toMatchObject(
        garbage.map((payload) => ({ payload, error: expect.stringContaining("UNREADABLE_RECORD") })),
      );
  });

  test("a command that throws, is not allowed or claims to be local is parked, not decided", async () => {
    const { world, near } = await run(poster(noting));
    const sent = vi.spyOn(near.ports.broker, "send");
    await near.send("c", AddSchema, { amounts: [1] });
    await world.settled();
    const [topic, [{ key, value }]] = sent.mock.calls[0];
    for (const [sender, text] of [
      ["front", "throw"],
      ["stranger", "b"],
      ["back", "c"],
    ] as const) {
      const envelope = fromBinary(CommandEnvelopeSchema, value);
      envelope.requestId = text;
      Object.assign(envelope.body ?? {}, {
        value: toBinary(PostSchema, { $typeName: "fixture.v1.Post", text }),
      });
      Object.assign(envelope.origin?.executionId ?? {}, { context: sender });
      await near.ports.broker.send(topic, [{ key, value: toBinary(CommandEnvelopeSchema, envelope) }]);
    }
    await world.settled();
    expect((await world.parked("back")).map(({ error }) => error.split(":")[0]).sort()).toEqual([
      "CONTEXT_NOT_ALLOWED",
      "MISROUTED_COMMAND",
      "TypeError",
    ]);
    expect(await world.lines("back")).toEqual(["a"]);
  });

  test("no command leaves a node that would never read its rejection", async () => {
    const elsewhere = refTo(journalNamed("journal", "elsewhere"), "acme", "j");
    const { world } = await run(
      onCounter((_, context) => context.command(elsewhere, WriteSchema, {}), writes),
    );
    expect(await world.parked()).toMatchObject([
      { error: expect.stringContaining('add its contract to "peers"') },
    ]);
  });
});
