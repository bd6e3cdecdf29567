import type { ComponentChildren, VNode } from "preact";
import { type OrderState, OrderStatus } from "#gen/eshop/ordering/v1/order_pb.js";
import { sentence } from "../failures.js";
import { nameOf, type Stocks } from "../products.js";
import { Picture } from "./picture.js";
import { priceOf } from "./values.js";

const milestones = ["Checked out", "Submitted", "Stock reserved", "Paid", "Shipped"];

function milestonesReached({ status, lines, confirmed }: OrderState): number {
  if (status === OrderStatus.UNSPECIFIED) return 1;
  if (status === OrderStatus.PAID) return 4;
  if (status === OrderStatus.SHIPPED) return 5;
  return confirmed.length === lines.length ? 3 : 2;
}

/** Ordering starts a reason with the id of the product that it is about. */
function reasonOf({ cancelReason, lines }: OrderState, stocks: Stocks): string {
  const id = lines.find(({ productId }) => cancelReason.startsWith(`${productId}: `))?.productId;
  return sentence(id ? nameOf(stocks, id) + cancelReason.slice(id.length) : cancelReason);
}

interface DetailsProps {
  readonly order: OrderState;
  readonly stocks: Stocks;
  /** What the reader can do about it. */
  readonly children?: ComponentChildren;
}

/** How far an order has got, and what is in it. */
export function OrderDetails({ order, stocks, children }: DetailsProps): VNode {
  const reached = milestonesReached(order);
  const isCancelled = order.status === OrderStatus.CANCELLED;
  const shown = isCancelled ? [...milestones.slice(0, reached), "Cancelled"] : milestones;
  return (
    <div class="order-details">
      <section class="card" aria-label="Progress">
        <ol class="milestones">
          {shown.map((name, index) => (
            <li
              class={index < reached ? "reached" : isCancelled ? "failed" : undefined}
              aria-current={index === (isCancelled ? reached : reached - 1) ? "step" : undefined}
            >
              {name}
            </li>
          ))}
        </ol>
        {isCancelled && (
          <p class="callout bad" id="reason">
            <strong>Why:</strong> {reasonOf(order, stocks)}
          </p>
        )}
        {children}
      </section>
      <section class="card" aria-label="Items">
        <ul class="items">
          {order.lines.map(({ productId, quantity, unitPrice }) => (
            <li>
              <Picture name={nameOf(stocks, productId)} />
              <span>
                {quantity} × {nameOf(stocks, productId)}
              </span>
              <span class="price">{priceOf(unitPrice, quantity)}</span>
            </li>
          ))}
        </ul>
        <p class="total">
          Total <span class="price">{priceOf(order.total)}</span>
        </p>
      </section>
    </div>
  );
}
