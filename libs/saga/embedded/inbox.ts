import type { Database } from "../postgres/database.js";
import { migrate } from "../postgres/migrate.js";
import type { Broker, Consumer, KeyedRecord, Reading, RecordHandler } from "../runtime/ports/broker.js";
import { InboxConsumer, inboxSchema, records } from "./inbox-consumer.js";

/** Stands in for Kafka within one process, whose nodes all share it: a send ends at its insert. */
export async function openInbox(database: Database): Promise<Broker> {
  await migrate(database, inboxSchema, "library_migrations", new URL("migrations", import.meta.url));
  const consumers = new Set<InboxConsumer>();

  return {
    system: "inbox",
    async send(topic: string, sent: readonly KeyedRecord[]): Promise<void> {
      // PGlite runs one statement at a time, so ids appear in order and no consumer reads past one that is still to come.
      await database.query(`insert into ${records} (topic, value) select $1, unnest($2::bytea[])`, [
        topic,
        sent.map(({ value }) => value),
      ]);
      for (const consumer of consumers) {
        if (consumer.stopped) consumers.delete(consumer);
        else if (consumer.reading.topic === topic) consumer.wake();
      }
    },
    consume(reading: Reading, handle: RecordHandler): Consumer {
      const consumer = new InboxConsumer(database, reading, handle);
      consumers.add(consumer);
      return consumer;
    },
    close: async () => undefined,
  };
}
