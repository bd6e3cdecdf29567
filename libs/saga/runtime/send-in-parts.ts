import { type Broker, type KeyedRecord, maxOrderedBytes, weightOf } from "./ports/broker.js";
import { inTurn } from "./promises.js";

/** A record that is over the limit by itself gets a part of its own. */
function partsOf(records: readonly KeyedRecord[]): KeyedRecord[][] {
  const parts: KeyedRecord[][] = [];
  let room = 0;
  for (const record of records) {
    const weight = weightOf(record);
    if (weight > room) {
      parts.push([]);
      room = maxOrderedBytes;
    }
    parts.at(-1)?.push(record);
    room -= weight;
  }
  return parts;
}

/**
 * Sends any number of records, in parts that the broker takes. A part leaves only once the broker has the one
 * before, so a retry repeats records but never lets one overtake an earlier one of its key.
 */
export function sendInParts(broker: Broker, topic: string, records: readonly KeyedRecord[]): Promise<void> {
  return inTurn(partsOf(records), (part) => broker.send(topic, part));
}
