import { create } from "@bufbuild/protobuf";
import { trace } from "@opentelemetry/api";
import { expect, test, vi } from "vitest";
import { PostSchema } from "#gen/fixture/v1/fixture_pb.js";
import { BatchSchema } from "#gen/wow/v1/batch_pb.js";
import { onCounter } from "../../fixtures/services.fixture.js";
import { useWorlds } from "../../fixtures/world.fixture.js";
import { MemoryBroker } from "../../memory/broker.js";
import { maxOrderedBytes, weightOf } from "../ports/broker.js";
import { systemClock } from "../ports/clock.js";
import { batchSizeAttribute } from "../span-attributes.js";
import { Producer } from "./producer.js";
import { posts, startBoth } from "./two-contexts.fixture.js";

const newWorld = useWorlds();

test("the commands that a handler sends together share one span, which is the parent of their decisions", async () => {
  const three = onCounter(
    (_commit, context) => ["a", "b", "c"].map((id) => context.command(id, PostSchema, {})),
    posts,
  );
  const { world } = await startBoth(newWorld(), [three]);
  const named = (name: string) => world.spans.getFinishedSpans().filter((span) => span.name === name);
  const [sent, ...others] = named("send Post");
  expect([sent.attributes[batchSizeAttribute], others]).toEqual([3, []]);
  expect(named("decide Post").map(({ parentSpanContext }) => parentSpanContext?.spanId)).toEqual(
    Array(3).fill(sent.spanContext().spanId),
  );
});

test("receipts that are far heavier than their estimate reach the broker in order, and within its limit", async () => {
  const broker = new MemoryBroker(systemClock);
  const send = vi.spyOn(broker, "send");
  const tracer = trace.getTracer("test");
  const producer = new Producer({ list: "receipts", topic: "topic", broker, tracer, clock: systemClock });
  const keys = Array.from({ length: 20 }, (_, n) => `${"€".repeat(200)}${n}`);
  const rejection = { message: "x".repeat(250 * 1024) };
  const { receipts } = create(BatchSchema, { receipts: keys.map(() => ({ rejection })) });
  const parent = { traceparent: "", tracestate: "" };
  await Promise.all(
    receipts.map((message, n) => producer.send({ name: "send", key: keys[n], parent, bytes: 0, message })),
  );
  const calls = send.mock.calls.map(([, records]) => records);
  const weights = calls.map((records) => records.reduce((sum, record) => sum + weightOf(record), 0));
  expect(Math.max(...weights)).toBeLessThanOrEqual(maxOrderedBytes);
  expect(calls.flat().map(({ key }) => key)).toEqual(keys);
});
