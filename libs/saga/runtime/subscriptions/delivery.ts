import type { Config } from "../../config/schema.js";
import { isOutage, RejectedError } from "../../domain/errors.js";
import type { Clock } from "../ports/clock.js";
import type { Logger } from "../ports/logger.js";
import type { Work } from "../ports/parking.js";
import { promised } from "../promises.js";
import { failureFields, type Trace } from "../tracing.js";
import { sleep } from "../waiting.js";
import type { Parking } from "./parking.js";
import { Pause } from "./pause.js";

/** One piece of work on its way to a handler. */
export interface Job {
  readonly subscription: string;
  readonly signal: AbortSignal;
  readonly attempts?: number;
  /** It waits behind whatever is parked for its aggregate in this subscription. */
  readonly ordered?: boolean;
  /** It may throw, or reject. */
  attempt(): Promise<void>;
  /** What to park, and the trace to log it under. It is not called while all is well. */
  describe(): Omit<Work, "subscription"> & { readonly trace?: Trace };
}

interface Options {
  readonly parking: Parking;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly settings: Config["delivery"];
}

const maxBackoffMs = 5000;

/** Decides what a failure means: an outage pauses, a rejection parks, and anything else is retried first. */
export class Delivery {
  readonly #options: Options;
  readonly #pauses = new Map<string, Pause>();
  readonly #byOperator: Pause;
  #paused: readonly string[] = [];

  constructor(options: Options) {
    this.#options = options;
    this.#byOperator = new Pause(options.clock);
  }

  /** Holds the work of these subscriptions, and lets that of all others go on. */
  pauseOnly(subscriptions: readonly string[]): void {
    const resumes = this.#paused.some((name) => !subscriptions.includes(name));
    this.#paused = subscriptions;
    if (resumes) this.#byOperator.resume();
  }

  /** Resolves once the work is done or parked. It rejects only after the job's signal aborted. */
  deliver(job: Job): Promise<void> {
    const first = this.unlessPaused(job.subscription, job.signal, () => this.#attempt(job));
    return first.catch((error: unknown) => this.#persist(job, error));
  }

  /** Starts the work now or, if an operator has paused its subscription, when that is resumed. */
  unlessPaused<Result>(
    subscription: string,
    signal: AbortSignal,
    work: () => Promise<Result>,
  ): Promise<Result> {
    if (signal.aborted) return Promise.reject(signal.reason);
    if (!this.#paused.includes(subscription)) return promised(work);
    return this.#resumed(subscription, signal).then(() => this.unlessPaused(subscription, signal, work));
  }

  /** Tries until the work succeeds, fails for another reason than an outage, or the signal aborts. */
  throughOutages<Result>(
    subscription: string,
    signal: AbortSignal,
    work: () => Promise<Result>,
  ): Promise<Result> {
    return this.unlessPaused(subscription, signal, work).catch((error: unknown) =>
      this.#outlast(error, subscription, signal, work),
    );
  }

  /** Goes on with work that has failed once, for as long as an outage is the cause. */
  async #outlast<Result>(
    first: unknown,
    subscription: string,
    signal: AbortSignal,
    work: () => Promise<Result>,
  ): Promise<Result> {
    for (let error = first; ; ) {
      // Its lease or consumer has ended, so nothing may come to end the pause, and the next would go unreported.
      if (signal.aborted) this.#lift(subscription);
      if (!isOutage(error) || signal.aborted) throw error;
      await this.#pause(subscription, error).wait(signal);
      try {
        const result = await this.unlessPaused(subscription, signal, work);
        if (this.#lift(subscription)) this.#options.logger.info({ subscription }, "resumed");
        return result;
      } catch (next) {
        error = next;
      }
    }
  }

  /** Goes on with a job whose first attempt has failed. */
  async #persist(job: Job, first: unknown): Promise<void> {
    const { parking, clock, logger, settings } = this.#options;
    const { subscription, signal } = job;
    const work = (): Promise<void> => this.#attempt(job);
    for (let attempts = 1; ; attempts++) {
      try {
        return await (attempts === 1
          ? this.#outlast(first, subscription, signal, work)
          : this.throughOutages(subscription, signal, work));
      } catch (error) {
        signal.throwIfAborted();
        const { trace, ...failed } = job.describe();
        const fields = { ...failureFields(error, trace), subscription, aggregate: failed.key, attempts };
        if (error instanceof RejectedError || attempts >= (job.attempts ?? settings.attempts)) {
          logger.error(fields, "parked");
          return this.throughOutages(subscription, signal, () =>
            parking.park({ subscription, ...failed }, error, attempts),
          );
        }
        logger.warn(fields, "a handler failed and will be retried");
        await sleep(clock, Math.min(settings.backoffMs * 2 ** (attempts - 1), maxBackoffMs));
      }
    }
  }

  async #resumed(subscription: string, signal: AbortSignal): Promise<void> {
    while (this.#paused.includes(subscription) && !signal.aborted) await this.#byOperator.wait(signal);
  }

  #attempt(job: Job): Promise<void> {
    const { parking } = this.#options;
    const { subscription } = job;
    if (!job.ordered || !parking.affects(subscription)) return job.attempt();
    return parking
      .holdBack({ subscription, ...job.describe() })
      .then((held) => (held ? undefined : job.attempt()));
  }

  #pause(subscription: string, error: unknown): Pause {
    const { clock, logger } = this.#options;
    let pause = this.#pauses.get(subscription);
    if (!pause) {
      pause = new Pause(clock);
      this.#pauses.set(subscription, pause);
      logger.warn({ ...failureFields(error, undefined), subscription }, "paused by an outage");
    }
    return pause;
  }

  /** Says whether the subscription was paused. */
  #lift(subscription: string): boolean {
    this.#pauses.get(subscription)?.resume();
    return this.#pauses.delete(subscription);
  }
}
