import type { Kafka, Producer } from "kafkajs";
import { messageOf, UnavailableError } from "../domain/errors.js";
import { batchedWrites } from "../runtime/batched.js";
import { hashOf } from "../runtime/log/commit.js";
import { maxOrderedBytes, weightOf } from "../runtime/ports/broker.js";
import { quickRetry } from "./client.js";
import type { TopicAdmin } from "./topic-admin.js";

interface KeyedRecord {
  readonly key: string;
  readonly value: Buffer;
}

/** Both halves of the hash count, or keys that differ only in their last character would share a partition. */
export function topicPartitionOf(key: string, partitions: number): number {
  const hash = hashOf(key);
  return ((hash >>> 16) ^ (hash & 0xffff)) % partitions;
}

/** Sends to one topic, one batch at a time, so that its records keep their order and its failures stay its own. */
export class TopicProducer {
  readonly send: (record: KeyedRecord) => Promise<void>;
  readonly #topic: string;
  readonly #admin: TopicAdmin;
  readonly #producer: Producer;
  #connected = false;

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
    const weigh = ({ key, value }: KeyedRecord): number => weightOf(key, value);
    this.send = batchedWrites((records) => this.#sendAll(records), { limit: maxOrderedBytes, weigh });
  }

  close(): Promise<void> {
    return this.#producer.disconnect();
  }

  async #sendAll(messages: KeyedRecord[]): Promise<void> {
    const topic = this.#topic;
    try {
      if (!this.#connected) {
        await this.#admin.ensure(topic);
        await this.#producer.connect();
        this.#connected = true;
      }
      const acknowledged = await this.#producer.send({ topic, messages, acks: -1, timeout: 10_000 });
      if (acknowledged.length === 0) throw new Error("no broker acknowledged the records");
    } catch (cause) {
      this.#connected = false;
      throw new UnavailableError(`Kafka does not take records for ${topic}: ${messageOf(cause)}`, { cause });
    }
  }
}
