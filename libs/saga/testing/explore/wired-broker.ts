import type {
  Broker,
  BrokerRecord,
  Consumer,
  KeyedRecord,
  Reading,
  RecordHandler,
} from "../../runtime/ports/broker.js";
import type { Clock } from "../../runtime/ports/clock.js";
import { allEnded } from "../../runtime/promises.js";
import { exposures } from "./exposures.js";
import type { Network } from "./network.js";
import type { Process } from "./process.js";
import { describeRecord } from "./story.js";
import type { Timeline } from "./timeline.js";

interface Parts {
  readonly from: Process;
  readonly clock: Clock;
  readonly network: Network;
  readonly timeline: Timeline;
}

const to = "the broker";

/** Holds records up, though never out of their partition's order, and repeats them. */
function wiredHandler(
  { group }: Reading,
  handle: RecordHandler,
  { from, clock, network, timeline }: Parts,
): RecordHandler {
  const lastArrival = new Map<number, number>();
  const seen: BrokerRecord[] = [];
  return (record, signal) =>
    new Promise((resolve, reject) => {
      if (from.dead) return;
      const { topic, partition, offset, value } = record;
      const { kind, ms, wayMs } = network.expose({
        ...exposures.delivery,
        from,
        to,
        subject: `${group} ${partition} ${offset}`,
        words: () => `is sent ${describeRecord(topic, value)}`,
      });
      const arrival = Math.max(timeline.uptime + wayMs, lastArrival.get(partition) ?? 0);
      lastArrival.set(partition, arrival);
      clock.after(arrival - timeline.uptime, () => {
        seen.push(record);
        handle(record, signal).then(resolve, reject);
        for (const again of kind === "rewind" ? seen : kind === "duplicate" ? [record] : [])
          clock.after(ms, () => void handle(again, signal).catch(() => undefined));
      });
    });
}

/** The broker as one replica reaches it. It keeps no more order than the port promises. */
export function wiredBroker(broker: Broker, parts: Parts): Broker {
  const { from, network } = parts;

  /** Each key is an exchange of its own, so a fault can repeat, lose or delay one key of a call and spare the rest. */
  function sendKey(topic: string, key: string, records: readonly KeyedRecord[]): Promise<void> {
    const subject = `${topic} ${key}`;
    const words = (): string =>
      `sends ${records.map(({ value }) => describeRecord(topic, value)).join(" and ")}`;
    return network.request({ ...exposures.write, from, to, subject, words }, () =>
      broker.send(topic, records),
    );
  }

  return {
    system: broker.system,
    send(topic: string, records: readonly KeyedRecord[]): Promise<void> {
      const byKey = new Map<string, KeyedRecord[]>();
      for (const record of records) byKey.set(record.key, [...(byKey.get(record.key) ?? []), record]);
      return allEnded([...byKey].map(([key, ofKey]) => sendKey(topic, key, ofKey)));
    },
    consume(reading: Reading, handle: RecordHandler): Consumer {
      const consumer = broker.consume(reading, wiredHandler(reading, handle, parts));
      if (from.dead) void consumer.stop(0);
      from.signal.addEventListener("abort", () => void consumer.stop(0));
      return consumer;
    },
    close: () => broker.close(),
  };
}
