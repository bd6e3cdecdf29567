import { type Span, SpanKind, type Tracer } from "@opentelemetry/api";
import { type Decision, Transport } from "#gen/wow/v1/log_pb.js";
import type { Aggregate } from "../../domain/aggregate.js";
import { Directory } from "../../domain/directory.js";
import { overloaded, SagameshError, UnavailableError } from "../../domain/errors.js";

import type { Feed } from "../log/feed.js";
import type { Metrics } from "../metrics.js";
import type { Clock } from "../ports/clock.js";
import type { DedupCache } from "../ports/dedup-cache.js";
import type { Logger } from "../ports/logger.js";
import { rpcAttributes } from "../span-attributes.js";
import { failureFields, noteFailure, startSpan, traceIdOf, traceOf } from "../tracing.js";
import { guard } from "./access.js";
import { type Admitted, admit, type Submission } from "./admission.js";
import { type Executor, type Stored, storedFrom } from "./executor.js";
import { outcomeOf } from "./request.js";

interface Options {
  readonly aggregates: readonly Aggregate[];
  readonly executor: Executor;
  readonly feed: Feed;
  readonly cache: DedupCache;
  readonly tracer: Tracer;
  readonly logger: Logger;
  readonly clock: Clock;
  readonly metrics: Metrics;
  readonly maxWaiting: number;
}

function kindOfFailure(error: unknown): string {
  if (error instanceof UnavailableError)
    return error.code === "RESOURCE_EXHAUSTED" ? "overloaded" : "unavailable";
  return error instanceof SagameshError ? "refused" : "failed";
}

/** What the cache returned, unless that is not the decision that was asked for. */
function storedAt(cacheKey: string, record: Uint8Array | undefined): Stored | undefined {
  try {
    const stored = record && storedFrom(record);
    return stored && cacheKey.endsWith(`:${stored.decision.commandId}`) ? stored : undefined;
  } catch {
    return undefined;
  }
}

/** Counts the commands from gRPC that are not answered yet. Sagas and the broker bound their own. */
interface Queue {
  waiting: number;
}

/** The one way in for commands, whatever their transport: admits, deduplicates and traces them. */
export class Dispatcher {
  readonly #options: Options;
  readonly #directory: Directory<Aggregate>;
  readonly #names: ReadonlyMap<string, string>;
  readonly #queues: ReadonlyMap<Transport, Queue>;
  readonly #full: UnavailableError;

  constructor(options: Options) {
    this.#options = options;
    this.#directory = new Directory(options.aggregates);
    this.#names = new Map(
      options.aggregates.flatMap(({ commands }) => commands.map(({ typeName, name }) => [typeName, name])),
    );
    const callers = { waiting: 0 };
    this.#queues = new Map([
      [Transport.GATEWAY, callers],
      [Transport.OPERATOR, callers],
      // Other contexts' calls carry on flows that were accepted, so callers cannot crowd them out.
      [Transport.CALL, { waiting: 0 }],
    ]);
    this.#full = overloaded(`${options.maxWaiting} commands are waiting`, "service");
  }

  /** Resolves to the command's decision, a rejection included, once that is on disk. */
  submit(submission: Submission): Promise<Decision> {
    const { executor, clock } = this.#options;
    const name = this.#names.get(submission.commandType) ?? "an unknown command";
    const queue = this.#queues.get(submission.transport);
    const arrived = clock.now();
    let span: Span | undefined;
    let command: Admitted;
    try {
      span = this.#startSpan(submission, name, queue);
      command = admit(this.#directory, submission, traceOf(span.spanContext()), arrived, clock);
    } catch (error) {
      this.#failed(error, name, arrived, span);
      return Promise.reject(error);
    }
    // Only gRPC callers retry often enough to pay the cache for. The others repeat after a crash.
    return (queue ? this.#decideOnce(command, queue) : executor.execute(command)).then(
      ({ decision }) => this.#decided(command, decision, name, span),
      (error: unknown) => {
        this.#failed(error, name, arrived, span, command);
        throw error;
      },
    );
  }

  /** What cannot be taken now is refused before it costs a span. */
  #startSpan({ trace, consumed }: Submission, name: string, queue: Queue | undefined): Span {
    const { tracer, feed, maxWaiting } = this.#options;
    if (feed.epoch === "") throw new UnavailableError("the service is waiting for its database");
    if (queue && queue.waiting >= maxWaiting) throw this.#full;
    const kind = queue ? SpanKind.SERVER : consumed ? SpanKind.CONSUMER : SpanKind.INTERNAL;
    return startSpan(tracer, `decide ${name}`, kind, trace, queue ? rpcAttributes : (consumed ?? {}));
  }

  #decided({ key, trace, time }: Admitted, decision: Decision, name: string, span: Span): Decision {
    const { clock, metrics, logger } = this.#options;
    const { rejection } = decision;
    const outcome = outcomeOf(decision);
    span.setAttribute("wow.aggregate", key).setAttribute("wow.outcome", outcome);
    if (decision.traceparent !== trace.traceparent) span.setAttribute("wow.duplicate", true);
    logger.debug({ trace_id: traceIdOf(trace), aggregate: key, command: name, outcome }, "decided");
    metrics.command(name, rejection ? "rejected" : "committed", clock.now() - time);
    if (rejection) metrics.rejection(name, rejection.code);
    span.end();
    return decision;
  }

  #failed(error: unknown, name: string, arrived: number, span: Span | undefined, command?: Admitted): void {
    const { clock, metrics, logger } = this.#options;
    metrics.command(name, kindOfFailure(error), clock.now() - arrived);
    if (span) noteFailure(span, error);
    span?.end();
    if (!command || error instanceof SagameshError) return;
    const fields = { ...failureFields(error, command.trace), aggregate: command.key, command: name };
    logger.error(fields, "a decision failed");
  }

  async #lookUp(cacheKey: string): Promise<Stored | undefined> {
    const { cache, metrics } = this.#options;
    const cached = storedAt(cacheKey, await cache.get(cacheKey));
    metrics.lookUp("dedup", cached !== undefined);
    return cached;
  }

  async #decideOnce(command: Admitted, queue: Queue): Promise<Stored> {
    const { executor, cache, feed } = this.#options;
    const cacheKey = `${feed.epoch}:${command.commandId}`;
    queue.waiting++;
    try {
      const cached = command.submission.firstAttempt ? undefined : await this.#lookUp(cacheKey);
      if (cached?.decision.fingerprint === command.fingerprint) {
        guard(command.aggregate, command.ref.id, command.actor, cached.decision);
        return cached;
      }
      const stored = await executor.execute(command);
      if (stored.decision.fingerprint !== command.fingerprint) {
        const message = `request id ${command.submission.requestId} was used for another command: choose a new one`;
        throw new SagameshError("REQUEST_ID_REUSED", message);
      }
      // An aggregate that does not exist has no owner yet, so the guard could not be answered from the cache.
      if (stored.decision.version > 0) cache.set(cacheKey, stored.record);
      return stored;
    } finally {
      queue.waiting--;
    }
  }
}
