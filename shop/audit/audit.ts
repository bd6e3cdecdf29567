import { counted, firstOf, indented } from "sagamesh/cli";
import type { Staffed } from "../shop.js";
import { readBooks } from "./books.js";
import { violationsIn } from "./invariants.js";
import { settle } from "./settle.js";

export interface Audit {
  readonly orders: number;
  readonly violations: readonly string[];
}

/** Lets the tenant's work settle, then checks the shop's invariants against what the services have stored. */
export async function audit(
  shop: Staffed,
  acknowledged: readonly string[] = [],
  settleMs: number = 90_000,
): Promise<Audit> {
  const behind = await settle(shop, settleMs);
  const books = await readBooks(shop);
  const unsettled =
    behind.length > 0 ? [`work did not settle in ${settleMs / 1000} s: ${behind.join(", ")}`] : [];
  return { orders: books.orders.size, violations: [...unsettled, ...violationsIn(books, acknowledged)] };
}

export function describeAudit({ orders, violations }: Audit): string[] {
  const verdict = violations.length === 0 ? "every invariant holds" : counted(violations.length, "violation");
  return [`Audit of ${counted(orders, "order")}: ${verdict}.`, ...indented(firstOf(violations, 50))];
}
