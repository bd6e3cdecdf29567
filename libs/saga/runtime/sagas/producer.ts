import { type Span, SpanKind, type Tracer } from "@opentelemetry/api";
import type { Batch } from "#gen/wow/v1/batch_pb.js";
import { batchedWrites } from "../batched.js";
import { encodeEach } from "../encode-each.js";
import { type Broker, maxOrderedBytes } from "../ports/broker.js";
import type { Clock } from "../ports/clock.js";
import { sendInParts } from "../send-in-parts.js";
import { batchSizeAttribute, sendAttributes } from "../span-attributes.js";
import { noteFailure, startSpan, type Trace, traceOf } from "../tracing.js";

type Sent = "envelopes" | "receipts";

/** A record on its way to the broker. */
export interface Sending<List extends Sent> {
  /** Its span's. */
  readonly name: string;
  readonly key: string;
  readonly parent: Trace;
  /** The size of its body or result. */
  readonly bytes: number;
  /** The producer fills in its trace context. */
  readonly message: Batch[List][number];
}

/** Records that share a span. */
interface Group {
  readonly name: string;
  readonly parent: Trace;
  readonly span: Span;
  readonly trace: Trace;
  size: number;
  unsent: number;
}

type Queued<List extends Sent> = { readonly sending: Sending<List>; readonly group: Group };

/** About what a record takes beside its body. A batch that turns out heavier once it is encoded goes in parts. */
const recordOverhead = 768;

/** Sends commands or receipts to one topic. Commands of one type that a handler returns together share a span. */
export class Producer<List extends Sent> {
  readonly #options: { list: List; topic: string; broker: Broker; tracer: Tracer };
  readonly #queue: (queued: Queued<List>) => Promise<void>;
  #latest: Group | undefined;

  constructor(options: { list: List; topic: string; broker: Broker; tracer: Tracer; clock: Clock }) {
    this.#options = options;
    this.#queue = batchedWrites((batch) => this.#sendAll(batch), {
      clock: options.clock,
      limit: maxOrderedBytes,
      weigh: ({ sending }) => sending.bytes + sending.key.length + recordOverhead,
    });
  }

  send(sending: Sending<List>): Promise<void> {
    const group = this.#groupFor(sending);
    group.unsent++;
    if (++group.size > 1) group.span.setAttribute(batchSizeAttribute, group.size);
    sending.message.traceparent = group.trace.traceparent;
    sending.message.tracestate = group.trace.tracestate;
    return this.#queue({ sending, group });
  }

  #groupFor({ name, parent }: Sending<List>): Group {
    const { tracer, broker, topic } = this.#options;
    const latest = this.#latest;
    if (latest?.unsent && latest.parent === parent && latest.name === name) return latest;
    const span = startSpan(tracer, name, SpanKind.PRODUCER, parent, sendAttributes(broker.system, topic));
    this.#latest = { name, parent, span, trace: traceOf(span.spanContext()), size: 0, unsent: 0 };
    return this.#latest;
  }

  async #sendAll(batch: readonly Queued<List>[]): Promise<void> {
    const { list, broker, topic } = this.#options;
    try {
      const values = encodeEach(list, batch.map(({ sending }) => sending.message) as Batch[List]);
      const records = batch.map(({ sending }, index) => ({
        key: sending.key,
        value: values[index] as Uint8Array,
      }));
      await sendInParts(broker, topic, records);
    } catch (error) {
      for (const { group } of batch) noteFailure(group.span, error);
      throw error;
    } finally {
      for (const { group } of batch) if (--group.unsent === 0) group.span.end();
    }
  }
}
