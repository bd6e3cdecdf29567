import { randomUUID } from "node:crypto";
import type { Time } from "../../domain/service.js";

/** The runtime's only source of time, and of all else that could differ between two runs. */
export interface Clock extends Time {
  /** Calls `action` once the work in hand is done, so that what arrives together is handled together. */
  soon(action: () => void): void;
  /** A new UUID (version 7), which sorts after those of earlier milliseconds. */
  timeOrderedId(): string;
}

export const systemClock: Clock = {
  now: Date.now,
  after(ms: number, action: () => void): () => void {
    const timer = setTimeout(action, ms);
    return () => clearTimeout(timer);
  },
  soon: (action) => void setImmediate(action),
  // `randomUUID` draws its bytes in bulk, which makes this several times faster than the package uuid.
  timeOrderedId(): string {
    const time = Date.now().toString(16).padStart(12, "0");
    return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
  },
};
