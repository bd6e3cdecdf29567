import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { Gate, watched } from "../../fixtures/faults.fixture.js";
import { sendInParts } from "../send-in-parts.js";
import type { Broker, Consumer, Reading } from "./broker.js";

/** A new topic, with shorthands to send text to it and to read that. */
export function topicOn(broker: Broker, kind = "commands") {
  const topic = `test.${randomUUID()}.${kind}`;
  return {
    topic,
    send: (text: string, key = "key") => broker.send(topic, [{ key, value: Buffer.from(text) }]),
    sendAll: (texts: string[], keyOf: (text: string) => string = () => "key") =>
      sendInParts(
        broker,
        topic,
        texts.map((text) => ({ key: keyOf(text), value: Buffer.from(text) })),
      ),
    read(
      reading: Partial<Reading> = {},
      before: (text: string, signal: AbortSignal) => unknown = () => undefined,
    ) {
      const texts: string[] = [];
      const consumer = broker.consume(
        { topic, group: topic, start: "beginning", ...reading },
        async ({ value }, signal) => {
          const text = Buffer.from(value).toString();
          await before(text, signal);
          texts.push(text);
        },
      );
      onTestFinished(() => consumer.stop(0));
      return { texts, consumer };
    },
  };
}

export async function lagOf(consumer: Consumer): Promise<number> {
  return (await consumer.progress()).reduce((lag, { done, end }) => lag + end - done, 0);
}

/** What every broker must do. */
export function brokerConformance(open: () => Broker): void {
  describe("a broker", () => {
    test("delivers what was sent before and after a group began, in order for each key", async () => {
      const broker = open();
      const { sendAll, read } = topicOn(broker);
      await topicOn(broker).send("for another topic");
      const sent = Array.from({ length: 3000 }, (_, n) => `${n % 7} ${n}`);
      const keyOf = (text: string) => text.charAt(0);
      await sendAll(sent.slice(0, 2900), keyOf);
      const { texts, consumer } = read();
      await expect.poll(() => texts.length).toBe(2900);
      await sendAll(sent.slice(2900), keyOf);
      await expect.poll(() => lagOf(consumer)).toBe(0);
      const byKey = (all: string[]) => all.toSorted((a, b) => a.charCodeAt(0) - b.charCodeAt(0));
      expect(byKey(texts)).toEqual(byKey(sent));
    });

    test("carries an empty record, and many of the largest at once", async () => {
      const { sendAll, read } = topicOn(open());
      const sizes = [0, ...Array(6).fill(260 * 1024)];
      await sendAll(sizes.map((size) => "x".repeat(size)));
      const { texts } = read();
      await expect.poll(() => texts.map(({ length }) => length)).toEqual(sizes);
    });

    test("loses nothing of calls that overlap while a group reads", async () => {
      const { send, read } = topicOn(open());
      await send("first");
      const { texts } = read();
      await expect.poll(() => texts).toEqual(["first"]);
      const sent = Array.from({ length: 100 }, (_, n) => `${n}`);
      await Promise.all(sent.map((text) => send(text, text)));
      await expect.poll(() => texts.toSorted()).toEqual(["first", ...sent].sort());
    });

    test("lets records pass a slow one, and gives that one to the next consumer", async () => {
      const { send, read } = topicOn(open());
      await send("early");
      const first = read({}, (text) => text === "slow" && new Gate().pass());
      await expect.poll(() => first.texts.length === 1 && lagOf(first.consumer)).toBe(0);
      await send("slow");
      await send("quick");
      await expect.poll(() => first.texts).toEqual(["early", "quick"]);
      await first.consumer.stop(0);

      const { texts } = read();
      await expect.poll(() => texts).toContain("slow");
      expect(texts).not.toContain("early");
    });

    test("on a stop signals the records in hand, waits for them, and saves its progress", async () => {
      const { send, read } = topicOn(open());
      const gate = new Gate();
      const signals: AbortSignal[] = [];
      await send("in hand");
      const { consumer } = read({}, (_text, signal) => signals.push(signal) && gate.pass());
      await gate.reached;
      const stopped = watched(consumer.stop(600_000));
      expect([await lagOf(consumer), stopped.settled, signals[0]?.aborted]).toEqual([1, false, true]);
      gate.open();
      await stopped;
      expect(await lagOf(consumer)).toBe(0);
    });

    test("gives every group all of an event stream, from the end that it starts at", async () => {
      const { topic, send, read } = topicOn(open(), "events");
      await send("old");
      const [first, late] = [read(), read({ group: `${topic}.late`, start: "end" })];
      await expect
        .poll(
          async () =>
            first.texts.length === 1 && (await lagOf(first.consumer)) + (await lagOf(late.consumer)),
        )
        .toBe(0);
      await send("new");
      const second = read({ group: `${topic}.second` });
      await expect
        .poll(() => [first.texts, second.texts, late.texts])
        .toEqual([["old", "new"], ["old", "new"], ["new"]]);
    });
  });
}
