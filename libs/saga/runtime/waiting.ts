import type { Clock } from "./ports/clock.js";

/** Resolves after `ms`, or as soon as the signal aborts. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      cancel();
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const cancel = clock.after(ms, wake);
    signal?.addEventListener("abort", wake);
  });
}

/** Settles like `work`, or like `late()` if the work takes longer than `ms`. */
export function within<Result>(
  clock: Clock,
  ms: number,
  work: Promise<Result>,
  late: () => Result,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => resolve(Promise.resolve().then(late)));
    work.then(resolve, reject).finally(cancel);
  });
}

/** Waits for the work to settle either way, but no longer than `ms`. */
export async function atMost(clock: Clock, ms: number, work: Promise<unknown>): Promise<void> {
  await within<unknown>(clock, ms, Promise.allSettled([work]), () => undefined);
}

/** Runs `step` again and again with a pause between, until the signal aborts. `step` must not throw. */
export async function repeat(
  clock: Clock,
  ms: number,
  signal: AbortSignal,
  step: () => Promise<void>,
): Promise<void> {
  while (!signal.aborted) {
    await step();
    await sleep(clock, ms, signal);
  }
}

/** Settles once all the work has, and fails if any of it did. A retry then overlaps none of it. */
export function allEnded(work: readonly Promise<void>[]): Promise<void> {
  const [first = Promise.resolve()] = work;
  // Writes that went into one batch share their promise.
  if (work.every((each) => each === first)) return first;
  return Promise.allSettled(work).then((outcomes) => {
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  });
}

/** What synchronous work throws, as a promise. It spares a hot path the cost of an `async` function. */
export function attempt<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return work();
  } catch (error) {
    return Promise.reject(error);
  }
}

/** Does the work for one item after another, and stops at the first failure. */
export function inTurn<Item>(items: readonly Item[], work: (item: Item) => Promise<void>): Promise<void> {
  let done: Promise<void> | undefined;
  for (const item of items) done = done ? done.then(() => work(item)) : work(item);
  return done ?? Promise.resolve();
}
