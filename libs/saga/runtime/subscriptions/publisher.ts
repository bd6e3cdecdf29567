import type { CommitEntry } from "../log/commit.js";
import type { Broker } from "../ports/broker.js";
import { sendInParts } from "../send-in-parts.js";

/** Sends commits to their event stream as they are stored, in order for each aggregate. */
export function publish(broker: Broker, topic: string, commits: readonly CommitEntry[]): Promise<void> {
  const records = commits.map(({ key, commit }) => ({ key, value: commit.record }));
  return sendInParts(broker, topic, records);
}
