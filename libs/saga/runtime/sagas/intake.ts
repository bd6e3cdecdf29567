import type { Attributes } from "@opentelemetry/api";
import { Transport } from "#gen/wow/v1/log_pb.js";
import { RejectedError } from "../../domain/errors.js";
import { typeNameOf } from "../../domain/packing.js";
import { fullKeyOf, type Ref } from "../../domain/ref.js";
import type { Dispatcher } from "../commands/dispatcher.js";
import type { BrokerRecord, RecordHandler } from "../ports/broker.js";
import type { ParkedWork, Work } from "../ports/parking.js";
import { consumeAttributes } from "../span-attributes.js";
import type { Backlog } from "../subscriptions/backlog.js";
import type { Delivery } from "../subscriptions/delivery.js";
import { commitWork, type HandlerFollower } from "../subscriptions/follower.js";
import { Lanes } from "../subscriptions/lanes.js";
import { decideForReceipt } from "./receipt.js";
import { readCommit, readEnvelope, readReceipt, type WholeEnvelope } from "./records.js";
import type { Router } from "./router.js";
import type { SagaRunner } from "./saga-runner.js";

interface Options {
  readonly context: string;
  /** The broker's name in spans. */
  readonly system: string;
  /** The handlers that follow other contexts' streams. */
  readonly streams: readonly HandlerFollower[];
  readonly dispatcher: Dispatcher;
  readonly router: Router;
  readonly runner: SagaRunner;
  readonly delivery: Delivery;
  readonly backlog: Backlog;
}

function readable<Value>(read: Value | RejectedError): Value {
  if (read instanceof RejectedError) throw read;
  return read;
}

/** Takes commands, receipts and events from the broker. A record that cannot be handled is parked with its bytes. */
export class Intake {
  readonly #options: Options;

  constructor(options: Options) {
    this.#options = options;
  }

  readonly takeCommand: RecordHandler = (record, signal) => {
    const envelope = readEnvelope(record.value);
    if (envelope instanceof Error)
      return this.#parkUnreadable(record.topic, "command", record, envelope, signal);
    const { executionId, flowId, causeId } = envelope.origin;
    return this.#options.delivery.deliver({
      subscription: record.topic,
      signal,
      attempt: () => this.#decide(envelope, consumeAttributes(this.#options.system, record)),
      describe: () => {
        const key = fullKeyOf(executionId.ref);
        return { key, kind: "command", position: 0, payload: record.value, flowId, causeId, trace: envelope };
      },
    });
  };

  readonly takeReceipt: RecordHandler = (record, signal) => {
    const { runner, delivery, backlog, system } = this.#options;
    const receipt = readReceipt(record.value);
    if (receipt instanceof Error)
      return this.#parkUnreadable(record.topic, "receipt", record, receipt, signal);
    const { subscription } = receipt.origin.executionId;
    const deliver = (): Promise<void> =>
      runner.deliverReceipt(receipt, signal, consumeAttributes(system, record));
    return backlog.during(subscription, delivery.unlessPaused(record.topic, signal, deliver));
  };

  /** Takes a stream's records for one handler, in order for each aggregate. */
  takeEvents({ name, handler, selection }: HandlerFollower): RecordHandler {
    const { delivery, runner, system } = this.#options;
    const lanes = new Lanes();
    return async (record, signal) => {
      const commit = readCommit(selection.aggregate, record.value, (each) => each.isPickedBy(selection));
      if (!commit) return;
      if (commit instanceof Error) return this.#parkUnreadable(name, "event", record, commit, signal);
      const key = fullKeyOf(commit.decision.ref as Ref);
      const consumed = consumeAttributes(system, record);
      return lanes.run(key, () =>
        delivery.deliver({
          subscription: name,
          signal,
          attempts: handler.attempts,
          ordered: true,
          attempt: () => runner.handleCommit(handler, commit, { signal, repeated: true, consumed }),
          describe: () => commitWork("event", { key, position: commit.decision.version, commit }),
        }),
      );
    };
  }

  /** One attempt at a parked record. */
  async retry({ kind, subscription, payload }: ParkedWork, signal: AbortSignal): Promise<void> {
    const { runner, streams } = this.#options;
    if (kind === "command") return this.#decide(readable(readEnvelope(payload)));
    if (kind === "receipt") return runner.handleReceipt(readable(readReceipt(payload)), signal);
    const follower = streams.find(({ name }) => name === subscription);
    if (!follower) throw new Error(`${subscription} does not follow a stream here`);
    const { handler, selection } = follower;
    const commit = readable(readCommit(selection.aggregate, payload, (each) => each.isPickedBy(selection)));
    if (commit) await runner.handleCommit(handler, commit, { signal, repeated: true });
  }

  /** A duplicate gets its first decision back, and so sends its receipt again. */
  #decide(envelope: WholeEnvelope, consumed?: Attributes): Promise<void> {
    const { context, dispatcher, router } = this.#options;
    const { requestId, target, body, origin, wantsReceipt } = envelope;
    const sender = origin.executionId.context;
    if (sender === context || target.context !== context) {
      const message = `${context} takes only other contexts' commands for itself, not this one from ${sender}`;
      throw new RejectedError({ code: "MISROUTED_COMMAND", message });
    }
    const submission = {
      sender: { context: sender, tenant: target.tenant, origin },
      transport: Transport.BROKER,
      requestId,
      aggregate: target.aggregate,
      aggregateId: target.id,
      commandType: typeNameOf(body),
      body,
      trace: envelope,
      consumed,
    };
    return decideForReceipt(dispatcher, target, submission, {
      wanted: wantsReceipt,
      take: (receipt) => router.sendReceipt(receipt),
    });
  }

  #parkUnreadable(
    subscription: string,
    kind: Work["kind"],
    record: BrokerRecord,
    error: Error,
    signal: AbortSignal,
  ): Promise<void> {
    const { topic, partition, offset, value: payload } = record;
    return this.#options.delivery.deliver({
      subscription,
      signal,
      attempt: () => Promise.reject(error),
      describe: () => ({
        key: `/${topic}/${partition}/${offset}`,
        kind,
        position: 0,
        payload,
        flowId: "",
        causeId: "",
      }),
    });
  }
}
