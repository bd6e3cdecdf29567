import { hash } from "node:crypto";
import type { VNode } from "preact";
import { durationOf, timeOf } from "sagamesh/operations";
import { OrderStatus } from "#gen/eshop/ordering/v1/order_pb.js";
import type { Money } from "#gen/eshop/pricing/v1/pricing_pb.js";
import { decimalOf } from "../../../shop/catalog/currency.js";

const formats = new Map<string, Intl.NumberFormat>();

/** `$19.99` */
export function priceOf(money: Money | undefined, quantity: number = 1): string {
  if (!money) return "";
  const { currency } = money;
  const decimal = decimalOf({ amount: money.amount * BigInt(quantity), currency });
  const minimumFractionDigits = decimal.split(".")[1]?.length ?? 0;
  const format =
    formats.get(currency) ??
    new Intl.NumberFormat("en-US", { style: "currency", currency, minimumFractionDigits });
  formats.set(currency, format);
  return format.format(decimal as `${number}`);
}

export function numberOf(count: number | bigint): string {
  return count.toLocaleString("en-US");
}

/** The end of a UUID, which is enough to tell two apart by eye. */
export function shortId(id: string): string {
  return id.slice(-8);
}

/** An element's id for any key, by which a page that changes in place knows it again. */
export function elementId(key: string): string {
  return `id-${hash("sha256", key).slice(0, 16)}`;
}

function fromNow(ms: number): string {
  if (Math.abs(ms) < 2000) return ms > 0 ? "any moment" : "just now";
  return ms > 0 ? `in ${durationOf(ms)}` : `${durationOf(-ms)} ago`;
}

/** How long ago a time was, or how soon it comes. */
export function When({ time }: { time: number }): VNode {
  return (
    <time datetime={timeOf(time)} title={timeOf(time)}>
      {fromNow(time - Date.now())}
    </time>
  );
}

export const statusNames: Record<OrderStatus, string> = {
  [OrderStatus.UNSPECIFIED]: "Checked out",
  [OrderStatus.SUBMITTED]: "Submitted",
  [OrderStatus.AWAITING_VALIDATION]: "Awaiting stock",
  [OrderStatus.STOCK_CONFIRMED]: "Awaiting payment",
  [OrderStatus.PAID]: "Paid",
  [OrderStatus.SHIPPED]: "Shipped",
  [OrderStatus.CANCELLED]: "Cancelled",
};

export function Status({ status }: { status: OrderStatus }): VNode {
  const tone = status === OrderStatus.CANCELLED ? "bad" : status >= OrderStatus.PAID ? "good" : "waiting";
  return <span class={`badge ${tone}`}>{statusNames[status]}</span>;
}
