import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { type Any, AnySchema } from "@bufbuild/protobuf/wkt";
import type { Origin } from "#gen/wow/v1/envelope_pb.js";
import { type Timer, TimerSchema } from "#gen/wow/v1/timer_pb.js";
import { stableId } from "../../domain/ids.js";
import type { Ref } from "../../domain/ref.js";
import { nextCronTime, timersSubscription } from "../../domain/timer.js";
import { batchedWrites } from "../batched.js";
import type { Metrics } from "../metrics.js";
import type { Clock } from "../ports/clock.js";
import type { Logger } from "../ports/logger.js";
import type { StoredTimer, TimerStore } from "../ports/timers.js";
import type { SagaRunner } from "../sagas/saga-runner.js";
import type { Delivery } from "../subscriptions/delivery.js";
import { failureFields } from "../tracing.js";
import { atMost, sleep } from "../waiting.js";

interface Options {
  readonly store: TimerStore;
  readonly delivery: Delivery;
  readonly runner: SagaRunner;
  readonly metrics: Metrics;
  readonly logger: Logger;
  readonly clock: Clock;
}

/** The store is asked this often, and in between exactly when a timer that it named comes due. */
const lookAheadMs = 500;
const pageSize = 512;
const maxInHand = 4096;

/** One firing of a timer. Each firing of a cron timer is a flow and a trace of its own. */
function firingOf({ record, dueAt }: StoredTimer): Timer {
  const timer = fromBinary(TimerSchema, record);
  const id = stableId(timer.id, dueAt);
  if (!timer.cron) return { ...timer, id };
  const origin = { ...(timer.origin as Origin), flowId: stableId(id, "flow") };
  return { ...timer, id, origin, traceparent: "", tracestate: "" };
}

/**
 * Sends the commands of timers that are due. A timer is removed only once its command is durable, and its
 * request id is the same on every try, so it takes effect once. Missed times of a cron timer become one firing.
 */
export class TimerFirer {
  readonly #options: Options;
  readonly #fired: (done: { timer: StoredTimer; nextAt: number | undefined }) => Promise<void>;

  constructor(options: Options) {
    this.#options = options;
    this.#fired = batchedWrites((timers) => options.store.fired(timers), { clock: options.clock });
  }

  /** Resolves after the signal has aborted and the firings in hand have ended. */
  async run(partitions: readonly number[], signal: AbortSignal): Promise<void> {
    const { store, clock } = this.#options;
    const inHand = new Map<string, Promise<void>>();
    while (!signal.aborted) {
      const limit = Math.min(pageSize, maxInHand - inHand.size);
      const query = { partitions, withinMs: lookAheadMs, except: [...inHand.keys()], limit };
      const timers = await store.due(query).catch((): StoredTimer[] => []);
      const due = timers.filter(({ dueAt, now }) => dueAt <= now);
      for (const timer of due)
        inHand.set(
          timer.id,
          this.#fire(timer, signal).finally(() => inHand.delete(timer.id)),
        );

      const next = timers[due.length];
      if (due.length === pageSize)
        await atMost(clock, lookAheadMs, Promise.all(due.map(({ id }) => inHand.get(id))));
      else await sleep(clock, next ? Math.ceil(next.dueAt - next.now) : lookAheadMs, signal);
    }
    await Promise.all(inHand.values());
  }

  /** One attempt at a parked firing. */
  retry(payload: Uint8Array, signal: AbortSignal): Promise<void> {
    return this.#send(fromBinary(TimerSchema, payload), signal);
  }

  async #fire(timer: StoredTimer, signal: AbortSignal): Promise<void> {
    const { delivery, metrics, logger } = this.#options;
    try {
      const firing = firingOf(timer);
      const { flowId, causeId } = firing.origin as Origin;
      metrics.timerFired(timer.now - timer.dueAt);
      await delivery.deliver({
        subscription: timersSubscription,
        signal,
        attempt: () => this.#send(firing, signal),
        describe: () => {
          const payload = toBinary(TimerSchema, firing);
          return { key: timer.key, kind: "timer", position: 0, payload, flowId, causeId, trace: firing };
        },
      });
      const nextAt = firing.cron ? nextCronTime(firing.cron, timer.now) : undefined;
      await delivery.throughOutages(timersSubscription, signal, () => this.#fired({ timer, nextAt }));
    } catch (error) {
      if (!signal.aborted)
        logger.error({ ...failureFields(error, undefined), aggregate: timer.key }, "a timer cannot fire");
    }
  }

  #send(firing: Timer, signal: AbortSignal): Promise<void> {
    const command = {
      requestId: firing.id,
      target: firing.target as Ref,
      schema: AnySchema,
      body: firing.body as Any,
    };
    return this.#options.runner.send(
      command,
      { origin: firing.origin as Origin, trace: firing, timer: true },
      signal,
    );
  }
}
