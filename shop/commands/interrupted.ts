import { constants } from "node:os";

const signals = ["SIGINT", "SIGTERM"] as const;
/** Under npm, one Ctrl-C arrives twice: from the terminal, and passed on. */
const echoMs = 1000;

/** Resolves at the first SIGINT or SIGTERM. From the call on, neither ends the process by itself. */
export function interrupted(): Promise<unknown> {
  return Promise.race(signals.map((signal) => new Promise((resolve) => process.on(signal, resolve))));
}

/**
 * Runs `work`, during which the first SIGINT or SIGTERM aborts `stop`. A further one, or one after `work`, ends
 * the process with the status that a shell gives for that signal.
 */
export async function interruptible<Result>(
  stop: AbortController,
  work: () => Promise<Result>,
): Promise<Result> {
  let working = true;
  let firstAt: number | undefined;
  for (const signal of signals) {
    process.on(signal, () => {
      if (firstAt !== undefined && performance.now() - firstAt < echoMs) return;
      if (!working || firstAt !== undefined) process.exit(128 + constants.signals[signal]);
      firstAt = performance.now();
      stop.abort();
    });
  }
  try {
    return await work();
  } finally {
    working = false;
  }
}
