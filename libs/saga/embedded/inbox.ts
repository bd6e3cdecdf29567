import type { Database } from "../postgres/database.js";
import { migrate } from "../postgres/migrate.js";
import { batchedWrites } from "../runtime/batched.js";
import {
  type Broker,
  type Consumer,
  maxOrderedBytes,
  type Reading,
  type RecordHandler,
  weightOf,
} from "../runtime/ports/broker.js";
import { InboxConsumer, inboxSchema, records } from "./inbox-consumer.js";

interface Sent {
  readonly topic: string;
  readonly key: string;
  readonly value: Uint8Array;
}

/** Stands in for Kafka within one process, whose nodes all share it: a send ends at its insert. */
export async function openInbox(database: Database): Promise<Broker> {
  await migrate(database, inboxSchema, "library_migrations", new URL("migrations", import.meta.url));
  const consumers = new Set<InboxConsumer>();
  const senders = new Map<string, (record: Sent) => Promise<void>>();

  async function insert(sent: Sent[]): Promise<void> {
    const topic = sent[0]?.topic;
    await database.query(`insert into ${records} (topic, value) select $1, unnest($2::bytea[])`, [
      topic,
      sent.map(({ value }) => value),
    ]);
    for (const consumer of consumers) {
      if (consumer.stopped) consumers.delete(consumer);
      else if (consumer.reading.topic === topic) consumer.wake();
    }
  }

  return {
    system: "inbox",
    send(topic: string, key: string, value: Uint8Array): Promise<void> {
      const send =
        senders.get(topic) ??
        batchedWrites(insert, { limit: maxOrderedBytes, weigh: (each) => weightOf(each.key, each.value) });
      senders.set(topic, send);
      return send({ topic, key, value });
    },
    consume(reading: Reading, handle: RecordHandler): Consumer {
      const consumer = new InboxConsumer(database, reading, handle);
      consumers.add(consumer);
      return consumer;
    },
    close: async () => undefined,
  };
}
