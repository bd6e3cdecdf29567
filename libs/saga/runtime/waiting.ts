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
