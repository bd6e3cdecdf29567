import { type OrderState, OrderStatus } from "#gen/eshop/ordering/v1/order_pb.js";
import { statusName } from "../actions.js";
import type { Books } from "./books.js";
import { catalogMatches, orderListMatches, productIndexMatches } from "./read-models.js";

function isPaid({ status }: OrderState): boolean {
  return status === OrderStatus.PAID || status === OrderStatus.SHIPPED;
}

/** Each checkout has exactly one order, or the buyer has the items back and can see why. */
function* checkoutsHaveOrders(
  { checkouts, orders }: Books,
  acknowledged: readonly string[],
): Iterable<string> {
  for (const id of acknowledged)
    if (!checkouts.has(id)) yield `checkout ${id} was acknowledged, but is not in the log`;
  for (const [id, { restored }] of checkouts) {
    if (!orders.has(id) && !restored)
      yield `checkout ${id} has no order, and its items were not given back with a reason`;
    if (orders.has(id) && restored !== undefined)
      yield `checkout ${id} has an order, and its items were given back too`;
  }
  for (const [id, { buyer }] of orders)
    if (checkouts.get(id)?.buyer !== buyer) yield `order ${id} has no checkout by ${buyer}`;
}

/** Each order is paid, shipped or cancelled, and nothing is parked. */
function* workIsFinished({ orders, parked }: Books): Iterable<string> {
  for (const [id, { state }] of orders)
    if (state.status < OrderStatus.PAID) yield `order ${id} is still ${statusName(state)}`;
  for (const { subscription, key, error } of parked)
    yield `${key} is parked in ${subscription}: ${error || "behind other work"}`;
}

/** Received = on hand + sold, sold is what the paid orders hold, and no reservation remains. */
function* stockAddsUp({ orders, stocks }: Books): Iterable<string> {
  const paid = new Map<string, bigint>();
  for (const { state } of orders.values()) {
    for (const { productId, quantity } of isPaid(state) ? state.lines : []) {
      paid.set(productId, (paid.get(productId) ?? 0n) + BigInt(quantity));
    }
  }
  for (const id of paid.keys()) if (!stocks.has(id)) yield `product ${id} was paid for, but has no stock`;
  for (const [id, { state, reservations }] of stocks) {
    const { received, onHand, sold, reserved } = state;
    if (received !== onHand + sold)
      yield `product ${id}: ${received} received, but ${onHand} on hand and ${sold} sold`;
    if (sold !== (paid.get(id) ?? 0n)) yield `product ${id}: ${sold} sold, but ${paid.get(id) ?? 0} paid for`;
    if (reserved !== 0n || reservations.length > 0)
      yield `product ${id}: ${reserved} still reserved, for [${reservations}]`;
  }
}

/** The provider's net charge is the total of a paid order, and nothing for any other. */
function* chargesMatch({ orders, charges }: Books): Iterable<string> {
  for (const id of new Set([...orders.keys(), ...charges.keys()])) {
    const state = orders.get(id)?.state;
    const due = state && isPaid(state) ? state.total?.amount : 0n;
    if ((charges.get(id) ?? 0n) !== due) yield `order ${id}: ${charges.get(id) ?? 0} charged, but ${due} due`;
  }
}

/** Every way in which the books break the shop's invariants. `acknowledged` holds the order ids that clients were told. */
export function violationsIn(books: Books, acknowledged: readonly string[]): string[] {
  return [
    ...checkoutsHaveOrders(books, acknowledged),
    ...workIsFinished(books),
    ...stockAddsUp(books),
    ...chargesMatch(books),
    ...orderListMatches(books),
    ...catalogMatches(books),
    ...productIndexMatches(books),
    ...books.badSnapshots.map((name) => `the snapshot of ${name} differs from a replay of its log`),
  ];
}
