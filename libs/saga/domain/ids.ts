import { hash } from "node:crypto";

const uuidStart = /^[\da-f]{8}-[\da-f]{2}/;

/**
 * Like `stableId`, but it starts with the first 40 bits of `cause` if that is a UUID. The ids of a flow then lie
 * together in every index, and at its end if the flow's request id is time-ordered, which makes appends a fifth cheaper.
 */
export function idAfter(cause: string, ...parts: (string | number)[]): string {
  const hex = hash("sha256", parts.join("\n"), "hex");
  const start = uuidStart.test(cause) ? cause.slice(0, 11) : `${hex.slice(0, 8)}-${hex.slice(8, 10)}`;
  return [
    start + hex.slice(10, 12),
    `8${hex.slice(12, 15)}`,
    `a${hex.slice(15, 18)}`,
    hex.slice(18, 30),
  ].join("-");
}

/** A UUID (version 8) that depends on its parts alone. No part may hold a line break, which separates them. */
export function stableId(...parts: (string | number)[]): string {
  return idAfter("", ...parts);
}

/** Makes ids that come out the same whenever the same command or commit is handled again. */
export interface Ids {
  /** Ids are counted per label, so labelled ones stay the same when the code is reordered. */
  next(label?: string): string;
}

export function idsFrom(seed: string, cause: string = seed): Ids {
  let counts: Map<string, number> | undefined;
  return {
    next(label: string = ""): string {
      counts ??= new Map();
      const count = counts.get(label) ?? 0;
      counts.set(label, count + 1);
      return idAfter(cause, seed, count, label);
    },
  };
}
