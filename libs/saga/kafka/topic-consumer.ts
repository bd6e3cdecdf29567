import { setMaxListeners } from "node:events";
import type { EachBatchPayload, Kafka, KafkaMessage } from "kafkajs";
import { messageOf, UnavailableError } from "../domain/errors.js";
import { Offsets } from "../runtime/offsets.js";
import type { Reading, RecordHandler } from "../runtime/ports/broker.js";
import { systemClock } from "../runtime/ports/clock.js";
import type { Logger } from "../runtime/ports/logger.js";
import { atMost, repeat } from "../runtime/waiting.js";
import { quickRetry } from "./client.js";
import type { TopicAdmin } from "./topic-admin.js";

const maxInHand = 2048;
const commitIntervalMs = 200;
const restartMs = 500;
const heartbeatMs = 500;
const noBytes = new Uint8Array();

/**
 * What a member has read since it last joined its group. Joining starts over from the group's offsets, which others
 * may have moved on meanwhile, so the batches of an earlier generation must commit nothing.
 */
interface Generation {
  readonly offsets: Offsets;
  /** Unlike `consumer.commitOffsets`, it never tries again under the next generation's number. */
  readonly save: EachBatchPayload["commitOffsetsIfNecessary"];
}

/**
 * Reads one topic as a member of a group. It fetches on while records are being handled,
 * so a slow record holds up only its partition's committed offset, and it starts over after any crash.
 */
export class TopicConsumer {
  readonly #reading: Reading;
  readonly #admin: TopicAdmin;
  readonly #handle: RecordHandler;
  readonly #logger: Logger;
  readonly #stopped = new AbortController();
  readonly #batches = new Set<Promise<unknown>>();
  readonly #running: Promise<void>;
  #inHand = 0;
  #graceMs = 0;
  #reported = false;

  constructor(options: {
    kafka: Kafka;
    admin: TopicAdmin;
    reading: Reading;
    handle: RecordHandler;
    logger: Logger;
  }) {
    this.#reading = options.reading;
    this.#admin = options.admin;
    this.#handle = options.handle;
    this.#logger = options.logger;
    setMaxListeners(0, this.#stopped.signal);
    this.#running = repeat(systemClock, restartMs, this.#stopped.signal, () => this.#session(options.kafka));
  }

  progress(): ReturnType<TopicAdmin["progress"]> {
    return this.#admin.progress(this.#reading).catch((cause: unknown) => {
      throw new UnavailableError(`Kafka does not tell its offsets: ${messageOf(cause)}`, { cause });
    });
  }

  stop(graceMs: number): Promise<void> {
    this.#graceMs = graceMs;
    this.#stopped.abort();
    return this.#running;
  }

  async #session(kafka: Kafka): Promise<void> {
    const { topic, group } = this.#reading;
    const crashed = new AbortController();
    const stop = (): void => crashed.abort();
    let generation: Generation | undefined;
    const consumer = kafka.consumer({
      groupId: group,
      allowAutoTopicCreation: false,
      // The least that a broker accepts by default. A killed member's partitions wait this long.
      sessionTimeout: 6000,
      rebalanceTimeout: 10_000,
      heartbeatInterval: heartbeatMs,
      maxWaitTimeInMs: heartbeatMs,
      maxBytesPerPartition: 512 * 1024,
      retry: { ...quickRetry, restartOnFailure: async () => false },
    });
    consumer.on(consumer.events.CRASH, ({ payload }) => {
      this.#report(payload.error);
      crashed.abort();
    });
    consumer.on(consumer.events.GROUP_JOIN, () => {
      generation = undefined;
      if (this.#reported) this.#logger.info({ topic }, "reading from Kafka again");
      this.#reported = false;
    });
    this.#stopped.signal.addEventListener("abort", stop);
    try {
      await this.#admin.ensure(topic);
      await this.#admin.place(this.#reading);
      await consumer.connect();
      // From the beginning, so that neither a new group nor an offset out of range jumps over a record that exists.
      await consumer.subscribe({ topics: [topic], fromBeginning: true });
      const eachBatch = (payload: EachBatchPayload): Promise<void> => {
        generation ??= { offsets: new Offsets(), save: payload.commitOffsetsIfNecessary };
        return this.#take(payload, generation.offsets);
      };
      await consumer.run({ autoCommit: false, eachBatchAutoResolve: false, eachBatch });
      await repeat(systemClock, commitIntervalMs, crashed.signal, () => this.#commit(generation));
      if (this.#stopped.signal.aborted) {
        await atMost(systemClock, this.#graceMs, Promise.all(this.#batches));
        await this.#commit(generation);
      }
    } catch (error) {
      this.#report(error);
    } finally {
      this.#stopped.signal.removeEventListener("abort", stop);
      await consumer.disconnect().catch(() => undefined);
    }
  }

  async #take(
    { batch, resolveOffset, heartbeat, isRunning }: EachBatchPayload,
    offsets: Offsets,
  ): Promise<void> {
    const { signal } = this.#stopped;
    const { topic, partition, messages } = batch;
    while (this.#inHand >= maxInHand && isRunning() && !signal.aborted) {
      await atMost(systemClock, heartbeatMs, Promise.race(this.#batches));
      await heartbeat();
    }
    if (signal.aborted || !isRunning()) return;

    const release = offsets.hold(partition, batch.lastOffset());
    const handled = this.#handleAll(topic, partition, messages);
    const settled: Promise<unknown> = handled
      .then(release, (error: unknown) => signal.aborted || this.#report(error))
      .finally(() => this.#batches.delete(settled));
    this.#batches.add(settled);
    resolveOffset(batch.lastOffset());
  }

  /** It keeps no record alive: a batch is in hand until its slowest is handled. */
  #handleAll(topic: string, partition: number, messages: readonly KafkaMessage[]): Promise<unknown> {
    const { signal } = this.#stopped;
    this.#inHand += messages.length;
    return Promise.all(
      messages.map(({ offset, value }) => {
        const handled = this.#handle({ topic, partition, offset, value: value ?? noBytes }, signal);
        handled.then(this.#onHandled, this.#onHandled);
        return handled;
      }),
    );
  }

  readonly #onHandled = (): void => void this.#inHand--;

  /** A commit that fails costs only duplicates, and is made again. */
  async #commit(generation: Generation | undefined): Promise<void> {
    const { topic } = this.#reading;
    await generation?.offsets
      .commit((partitions) => generation.save({ topics: [{ topic, partitions }] }))
      .catch(() => undefined);
  }

  #report(error: unknown): void {
    if (!this.#reported)
      this.#logger.warn({ topic: this.#reading.topic, error: messageOf(error) }, "cannot read from Kafka");
    this.#reported = true;
  }
}
