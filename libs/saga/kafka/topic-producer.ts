import type { Kafka, Producer } from "kafkajs";
import { messageOf, UnavailableError } from "../domain/errors.js";
import { hashOf } from "../runtime/log/commit.js";
import type { KeyedRecord } from "../runtime/ports/broker.js";
import { quickRetry } from "./client.js";
import type { TopicAdmin } from "./topic-admin.js";

/** Both halves of the hash count, or keys that differ only in their last character would share a partition. */
export function topicPartitionOf(key: string, partitions: number): number {
  const hash = hashOf(key);
  return ((hash >>> 16) ^ (hash & 0xffff)) % partitions;
}

/** Sends to one topic, over connections of its own, so that its failures stay its own. */
export class TopicProducer {
  readonly #topic: string;
  readonly #admin: TopicAdmin;
  readonly #producer: Producer;
  /** Sends that overlap share it, so the topic is made and connected to once. */
  #connecting: Promise<void> | undefined;

  constructor(kafka: Kafka, admin: TopicAdmin, topic: string) {
    this.#topic = topic;
    this.#admin = admin;
    this.#producer = kafka.producer({
      // kafkajs's idempotent producer can lose a record after a lost acknowledgement. Request ids deduplicate instead.
      idempotent: false,
      allowAutoTopicCreation: false,
      // kafkajs's own hash of a key costs as much as encoding its record.
      createPartitioner:
        () =>
        ({ message, partitionMetadata }) =>
          topicPartitionOf(message.key as string, partitionMetadata.length),
      retry: quickRetry,
    });
  }

  async send(records: readonly KeyedRecord[]): Promise<void> {
    const topic = this.#topic;
    const messages = records.map(({ key, value }) => ({
      key,
      value: Buffer.from(value.buffer, value.byteOffset, value.length),
    }));
    this.#connecting ??= this.#connect();
    const connecting = this.#connecting;
    try {
      await connecting;
      const acknowledged = await this.#producer.send({ topic, messages, acks: -1, timeout: 10_000 });
      if (acknowledged.length === 0) throw new Error("no broker acknowledged the records");
    } catch (cause) {
      // The topic may be gone, so the next send looks again, unless a later one has already done so.
      if (this.#connecting === connecting) this.#connecting = undefined;
      throw new UnavailableError(`Kafka does not take records for ${topic}: ${messageOf(cause)}`, { cause });
    }
  }

  close(): Promise<void> {
    return this.#producer.disconnect();
  }

  async #connect(): Promise<void> {
    await this.#admin.ensure(this.#topic);
    await this.#producer.connect();
  }
}
