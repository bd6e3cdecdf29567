import { expect, test, vi } from "vitest";
import { Gate, outage } from "../fixtures/faults.fixture.js";
import { MemoryBroker } from "../memory/broker.js";
import { type KeyedRecord, maxOrderedBytes, weightOf } from "./ports/broker.js";
import { systemClock } from "./ports/clock.js";
import { sendInParts } from "./send-in-parts.js";

function weighing(weight: number): KeyedRecord {
  return { key: "key", value: new Uint8Array(weight - weightOf({ key: "key", value: new Uint8Array() })) };
}

const half = maxOrderedBytes / 2;

test.each<[string, number[][]]>([
  ["no records make no call", []],
  ["records that fill the limit share a call", [[half, half], [100]]],
  ["one byte more makes another call", [[half], [half + 1, 100]]],
  ["a record over the limit goes alone", [[3 * half], [100], [3 * half]]],
])("%s", async (_name, parts) => {
  const broker = new MemoryBroker(systemClock);
  const send = vi.spyOn(broker, "send");
  await sendInParts(broker, "topic", parts.flat().map(weighing));
  expect(send.mock.calls.map(([, records]) => records.map(weightOf))).toEqual(parts);
});

test("no part leaves while the one before is on its way, or once that has failed", async () => {
  const [broker, gate] = [new MemoryBroker(systemClock), new Gate()];
  const send = vi.spyOn(broker, "send").mockImplementation(() => gate.pass().then(outage));
  const sent = sendInParts(broker, "topic", [half, half, half].map(weighing));
  await gate.reached;
  gate.open();
  await expect(sent).rejects.toMatchObject({ code: "UNAVAILABLE" });
  expect(send).toHaveBeenCalledOnce();
});
