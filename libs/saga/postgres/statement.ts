import type { QueryConfig } from "pg";
import { stableId } from "../domain/ids.js";

const byteaOid = 17;

/** A `bytea[]` in PostgreSQL's binary form, as `array_recv` reads it. */
function byteaArray(items: readonly (Uint8Array | null)[]): Buffer {
  // One dimension, may hold nulls, the items' type, the length, the lower bound.
  const header = [1, 1, byteaOid, items.length, 1];
  const size = items.reduce((sum, item) => sum + 4 + (item?.length ?? 0), 4 * header.length);
  const bytes = Buffer.allocUnsafe(size);
  let offset = 0;
  for (const word of header) offset = bytes.writeInt32BE(word, offset);
  for (const item of items) {
    offset = bytes.writeInt32BE(item?.length ?? -1, offset);
    if (item) bytes.set(item, offset);
    offset += item?.length ?? 0;
  }
  return bytes;
}

function holdsBytes(value: unknown): value is (Uint8Array | null)[] {
  const isBytes = (item: unknown): boolean => item instanceof Uint8Array;
  return Array.isArray(value) && value.every((item) => item === null || isBytes(item)) && value.some(isBytes);
}

/**
 * An array's text, made many times faster than pg makes it. JSON quotes as PostgreSQL does, except for
 * control characters, which no id or name may hold.
 */
export function plainArray(items: readonly (number | boolean | string | null | undefined)[]): string {
  return `{${JSON.stringify(items).slice(1, -1)}}`;
}

/**
 * pg sends a buffer as it is, but spells an array of them in hexadecimal, which costs both ends more than storing it.
 * Only a function's call is prepared: the plan of anything else might be made for an empty table, and kept.
 */
export function statementOf(text: string, values: readonly unknown[] = []): QueryConfig {
  return {
    text,
    name: /^select \* from [\w".]+\([$\d, ]*\)$/.test(text) ? stableId(text) : undefined,
    values: values.map((value) => (holdsBytes(value) ? byteaArray(value) : value)),
  };
}
