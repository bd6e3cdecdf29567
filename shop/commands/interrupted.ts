/** Resolves at the first SIGINT or SIGTERM. From the call on, neither ends the process by itself. */
export function interrupted(): Promise<unknown> {
  return Promise.race(
    ["SIGINT", "SIGTERM"].map((signal) => new Promise((resolve) => process.on(signal, resolve))),
  );
}
