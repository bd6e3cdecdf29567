import { SpanKind, type Tracer } from "@opentelemetry/api";
import pLimit, { type LimitFunction } from "p-limit";
import { derive } from "../../domain/derive.js";
import type { Directory } from "../../domain/directory.js";
import { SagameshError } from "../../domain/errors.js";
import type { Command, ExecutionId, Handler } from "../../domain/handler.js";
import type { Clock } from "../ports/clock.js";
import { inSpan, startSpan } from "../tracing.js";
import { within } from "../waiting.js";
import type { Invocation } from "./invocation.js";
import type { Cause, Router } from "./router.js";

interface Options {
  readonly directory: Directory;
  readonly router: Router;
  readonly tracer: Tracer;
  readonly clock: Clock;
  readonly timeoutMs: number;
}

export interface Derived {
  readonly commands: readonly Command[];
  readonly cause: Cause;
}

/** Runs the application's handlers, within their concurrency and their deadline. */
export class Invoker {
  readonly #options: Options;
  readonly #limits = new Map<Handler, LimitFunction>();

  constructor(options: Options) {
    this.#options = options;
  }

  /** It makes no promise unless it has to wait. */
  invoke(invocation: Invocation, signal: AbortSignal): Derived | Promise<Derived> {
    const { handler } = invocation;
    if (!handler.concurrency) return this.#traced(invocation);
    const limit = this.#limits.get(handler) ?? pLimit(handler.concurrency);
    this.#limits.set(handler, limit);
    return limit(() => {
      signal.throwIfAborted();
      return this.#traced(invocation);
    });
  }

  #traced(invocation: Invocation): Derived | Promise<Derived> {
    const { handler, cause } = invocation;
    if (!handler.reacts) return this.#timed(invocation);
    const span = startSpan(this.#options.tracer, `react ${handler.name}`, SpanKind.INTERNAL, cause.trace, {});
    return inSpan(span, async (trace) =>
      this.#timed({ ...invocation, cause: { origin: cause.origin, trace } }),
    );
  }

  #timed({ handler, input, seed, repeated, cause }: Invocation): Derived | Promise<Derived> {
    const { directory, router, clock, timeoutMs } = this.#options;
    let deadline: AbortController | undefined;
    const derived = derive(handler, input, {
      seed,
      causeId: cause.origin.causeId,
      repeated,
      executionId: cause.origin.executionId as ExecutionId,
      directory,
      call: (command) => router.call(command, cause, !repeated),
      signal: () => {
        deadline ??= new AbortController();
        return deadline.signal;
      },
    });
    if (!(derived instanceof Promise)) return { commands: derived, cause };
    return within(clock, timeoutMs, derived, () => {
      const error = new SagameshError(
        "HANDLER_TIMEOUT",
        `${handler.name} did not return within ${timeoutMs} ms`,
      );
      deadline ??= new AbortController();
      deadline.abort(error);
      throw error;
    }).then((commands) => ({ commands, cause }));
  }
}
