import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { SpanKind } from "@opentelemetry/api";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import { execa } from "execa";
import { describe, expect, test, vi } from "vitest";
import { FillSchema, OpenSchema, PostSchema, WriteSchema } from "#gen/fixture/v1/fixture_pb.js";
import { Transport } from "#gen/wow/v1/log_pb.js";
import { Counter, total } from "../fixtures/domain.fixture.js";
import { around, outage } from "../fixtures/faults.fixture.js";
import { useFolders } from "../fixtures/folder.fixture.js";
import { alice, back, front, onCounter } from "../fixtures/services.fixture.js";
import { rawPort, request } from "../fixtures/wire.fixture.js";
import { frontSecret, tokenOf, useWorlds } from "../fixtures/world.fixture.js";
import { CallFailedException, CallRejectedException, reactor, type Saga, saga } from "../index.js";

const newWorld = useWorlds();
const newFolder = useFolders();

/** Posts each counter's id to a ledger by a call, and notes every result and exception. */
function calling() {
  const outcomes: unknown[] = [];
  const saga = onCounter(
    async ({ ref }, context) => {
      const call = context.call(context.command("l", PostSchema, { text: ref.id }));
      outcomes.push(await call.catch((error) => error));
      await call;
    },
    { calls: [PostSchema], attempts: 3 },
  );
  return { outcomes, saga };
}

async function wired(sagas: Saga[], { address = "127.0.0.1:", secret = frontSecret, settings = {} } = {}) {
  const world = newWorld();
  const far = await world.host(back, settings);
  const calls = {
    ...settings,
    "wow.calls.contexts.back.url": `${address}${far.internalPort}`,
    "wow.calls.contexts.back.secret": secret,
  };
  return { world, far, near: await world.start(front(...sagas), calls) };
}

describe("a call", () => {
  test.each(["127.0.0.1:", "http://127.0.0.1:", "dns:///127.0.0.1:"])(
    "to %sport returns the result once it is committed",
    async (address) => {
      const { outcomes, saga } = calling();
      const { world, near } = await wired([saga], { address });
      await near.send("c", OpenSchema, {});
      await world.settled();
      expect(outcomes).toEqual([total(1)]);
      expect(await world.decisions("back")).toMatchObject([{ transport: Transport.CALL, owner: "alice" }]);
    },
  );

  test("to https://host:port goes over TLS, where both sides show a certificate", async () => {
    const cwd = newFolder();
    await execa({
      cwd,
    })`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert
      -subj /CN=localhost -addext subjectAltName=DNS:localhost`;
    const tls = (part: string) => ({
      [`wow.${part}.tls.ca-file`]: join(cwd, "cert"),
      [`wow.${part}.tls.cert-file`]: join(cwd, "cert"),
      [`wow.${part}.tls.key-file`]: join(cwd, "key"),
    });
    const { outcomes, saga } = calling();
    const settings = { ...tls("internal"), ...tls("calls") };
    const { world, near, far } = await wired([saga], { address: "https://localhost:", settings });
    await near.send("c", OpenSchema, {});
    await world.settled();
    expect(outcomes.at(-1)).toEqual(total(1));
    const inTheClear = rawPort(`127.0.0.1:${far.internalPort}`).send(frontSecret, request(PostSchema, {}));
    await expect(inTheClear).rejects.toThrow("14 UNAVAILABLE");
  });

  test("whose answer was lost is the same request when it is retried, and only then looked for in the cache", async () => {
    const { outcomes, saga } = calling();
    const { world, near, far } = await wired([saga]);
    around(far.ports.log, "append", (proceed) => (outcomes.length ? proceed() : proceed().then(outage)));
    const asked = vi.spyOn(far.ports.cache, "get");
    await near.send("c", OpenSchema, {});
    await world.settled();
    expect(outcomes).toEqual([expect.any(CallFailedException), total(1)]);
    expect(asked).toHaveBeenCalledTimes(1);
    expect(await world.lines("back")).toEqual(["c"]);
  });

  test.each([
    ["is rejected parks at once", "reject", [CallRejectedException], "UNWANTED: nobody wants that"],
    ["gets no result is retried, then parks", "throw", Array(3).fill(CallFailedException), "CALL_FAILED"],
  ])("that %s, and holds up no other aggregate", async (_name, id, thrown, error) => {
    const { outcomes, saga } = calling();
    const { world, near } = await wired([saga]);
    await Promise.all([id, "fine"].map((id) => near.send(id, OpenSchema, {})));
    await world.settled();
    expect(outcomes.filter((each) => each instanceof Error).map((each) => each.constructor)).toEqual(thrown);
    expect(await world.parked()).toMatchObject([
      { key: `acme/counter/${id}`, error: expect.stringContaining(error) },
    ]);
    expect(await world.lines("back")).toEqual(["fine"]);
  });

  test("to a context that is down pauses, and goes through when it is back", async () => {
    const { outcomes, saga } = calling();
    const { world, near, far } = await wired([saga]);
    await far.stop();
    await near.send("c", OpenSchema, {});
    await expect.poll(() => outcomes.length).toBeGreaterThan(4);
    await world.host(back, { "wow.internal.port": `${far.internalPort}` });
    await world.settled();
    expect([outcomes.at(-1), await world.parked()]).toEqual([total(1), []]);
  });

  test("with a wrong secret pauses, and names the setting", async () => {
    const { outcomes, saga } = calling();
    const { world, near } = await wired([saga], { secret: "w".repeat(32) });
    await near.send("c", OpenSchema, {});
    await expect.poll(() => outcomes.length).toBeGreaterThan(4);
    expect(`${outcomes[0]}`).toContain("back refuses wow.calls.contexts.back.secret");
    expect([await world.decisions("back"), await world.parked()]).toEqual([[], []]);
  });
});

test("the internal port takes each context's own secrets, and only the commands allowed to it", async () => {
  const [older, newer, other] = ["a", "b", "c"].map((letter) => letter.repeat(32));
  const { internalPort } = await newWorld().host(back, {
    "wow.internal.callers.front.secrets": `${older}, ${newer}`,
    "wow.internal.callers.other.secrets": `${other}`,
  });
  const port = rawPort(`127.0.0.1:${internalPort}`);
  const from = { tenant: "acme", origin: { flowId: randomUUID() } };
  const post = request(PostSchema, { text: "a" }, from);
  expect(await port.send(newer, post)).toEqual(await port.send(older, post));
  await expect(port.send(other, post)).rejects.toThrow("back does not take Post from other");
  await expect(port.send(newer, request(FillSchema, {}, from))).rejects.toThrow("7 PERMISSION_DENIED");
  await expect(port.send(newer, request(PostSchema, {}))).rejects.toThrow("needs an origin");
  for (const token of [undefined, frontSecret, await tokenOf(alice)])
    await expect(port.send(token, post)).rejects.toThrow("16 UNAUTHENTICATED");
});

describe("a flow's trace", () => {
  const tree = (spans: ReadableSpan[], parent?: string): string[] =>
    spans
      .filter(({ parentSpanContext }) => parentSpanContext?.spanId === parent)
      .flatMap((span) => [
        `${span.name} (${SpanKind[span.kind].toLowerCase()})`,
        ...tree(spans, span.spanContext().spanId).map((line) => `  ${line}`),
      ]);

  test("is one tree across a call, the broker and a receipt, though flows share their batches", async () => {
    const process = saga("S", (on) => ({
      post: on.commit(Counter, { derives: [PostSchema] }, ({ ref }, context) =>
        context.command(ref.id, PostSchema, { text: "a" }),
      ),
      write: on.committed(PostSchema, { derives: [WriteSchema] }, ({ ref }, context) =>
        context.command(ref.id, WriteSchema, { text: "b" }),
      ),
    }));
    const caller = reactor("R", (on) => ({
      call: on.commit(Counter, { calls: [PostSchema] }, async (_commit, context) => {
        await context.call(context.command(PostSchema, {}));
      }),
    }));
    const { world, near } = await wired([process, caller]);
    const append = vi.spyOn(near.ports.log, "append");
    const openings = await Promise.all(["a", "b", "c", "d"].map((id) => near.send(id, OpenSchema, {})));
    await world.settled();
    expect(append.mock.calls[0]?.[1]).toHaveLength(4);
    for (const { traceparent, ref } of openings) {
      const spans = world.spans
        .getFinishedSpans()
        .filter((span) => traceparent.includes(span.spanContext().traceId));
      expect(tree(spans.toSorted((a, b) => a.name.localeCompare(b.name)))).toEqual([
        "decide Open (server)",
        "  react R.call (internal)",
        "    call Post (client)",
        "      decide Post (server)",
        "  send Post (producer)",
        "    decide Post (consumer)",
        "      send receipt of Post (producer)",
        "        decide Write (consumer)",
      ]);
      expect(spans.find(({ name }) => name === "decide Write")?.attributes["wow.aggregate"]).toBe(
        `acme/journal/${ref?.id}`,
      );
    }
    expect(world.spans.getFinishedSpans()).toHaveLength(4 * 8);
  });

  test("starts at the caller's span, names its failures in the log, and outlasts parking and a restart", async () => {
    const world = newWorld();
    const first = await world.host(front(onCounter(() => Promise.reject(new Error("no")), { attempts: 2 })));
    const [traceId, spanId] = ["1".repeat(32), "2".repeat(16)];
    const headers = { traceparent: `00-${traceId}-${spanId}-01` };
    expect(
      await rawPort(first.url).send(await tokenOf(alice), request(OpenSchema, {}), headers),
    ).toMatchObject({ traceId });
    await expect.poll(() => world.parked()).toHaveLength(1);
    await first.stop();
    expect(world.logger.lines.filter(({ trace_id }) => trace_id === traceId)).toMatchObject([
      { message: "decided" },
      { level: "warn", subscription: "S.h", error: "no" },
      { level: "error", subscription: "S.h", message: "parked" },
    ]);

    await world.start(
      front(onCounter((_, context) => context.command(WriteSchema, {}), { derives: [WriteSchema] })),
    );
    await world.retryParked();
    await expect
      .poll(() => tree(world.spans.getFinishedSpans(), spanId))
      .toEqual(["decide Open (server)", "  decide Write (internal)"]);
  });
});
