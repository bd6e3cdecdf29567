import type { Config } from "../config/schema.js";

import type { Broker, KeyedRecord } from "../runtime/ports/broker.js";
import type { Logger } from "../runtime/ports/logger.js";
import { kafkaClient } from "./client.js";
import { TopicAdmin } from "./topic-admin.js";
import { TopicConsumer } from "./topic-consumer.js";
import { TopicProducer } from "./topic-producer.js";

/** Apache Kafka. It connects when first used, so a node starts whether or not the brokers are up. */
export function kafkaBroker(settings: Config["kafka"], context: string, logger: Logger): Broker {
  const kafka = kafkaClient(settings, context, logger);
  const admin = new TopicAdmin(kafka, settings, logger);
  const producers = new Map<string, TopicProducer>();

  return {
    system: "kafka",

    send(topic: string, records: readonly KeyedRecord[]): Promise<void> {
      const producer = producers.get(topic) ?? new TopicProducer(kafka, admin, topic);
      producers.set(topic, producer);
      return producer.send(records);
    },

    consume: (reading, handle) => new TopicConsumer({ kafka, admin, reading, handle, logger }),

    async close(): Promise<void> {
      await Promise.allSettled([...producers.values()].map((producer) => producer.close()));
    },
  };
}
