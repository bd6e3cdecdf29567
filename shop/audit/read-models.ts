import { create, equals } from "@bufbuild/protobuf";
import { BasketService } from "#gen/eshop/basket/v1/basket_pb.js";
import { CatalogService, type Product, ProductSchema } from "#gen/eshop/inventory/v1/catalog_pb.js";
import { OrderService, type OrderSummary, OrderSummarySchema } from "#gen/eshop/ordering/v1/reads_pb.js";
import type { Money } from "#gen/eshop/pricing/v1/pricing_pb.js";
import { sameMoney } from "../../services/pricing/contract.js";
import type { User } from "../shop.js";
import type { Books } from "./books.js";

/** Names one line among those of all baskets. */
export function lineName(basketId: string, productId: string): string {
  return `${JSON.stringify(productId)} in basket ${basketId}`;
}

/** The list of all buyers' orders, by order id. */
export async function readOrderList({ ordering }: User): Promise<Map<string, OrderSummary>> {
  const list = new Map<string, OrderSummary>();
  let cursor = "";
  do {
    const page = await ordering.reads(OrderService).listOrders({ allBuyers: true, pageSize: 500, cursor });
    for (const summary of page.orders) list.set(summary.orderId, summary);
    cursor = page.nextCursor;
  } while (cursor);
  return list;
}

/** The catalog by product id, with the products that are not on sale. */
export async function readProducts({ inventory }: User): Promise<Map<string, Product>> {
  const catalog = new Map<string, Product>();
  for (const delisted of [false, true]) {
    let cursor = "";
    do {
      const page = await inventory.reads(CatalogService).listProducts({ delisted, pageSize: 200, cursor });
      for (const product of page.products) catalog.set(product.id, product);
      cursor = page.nextCursor;
    } while (cursor);
  }
  return catalog;
}

/** The price of each line in the product-to-baskets index. */
export async function readProductIndex(
  { basket }: User,
  timeoutMs: number,
): Promise<Map<string, Money | undefined>> {
  const index = new Map<string, Money | undefined>();
  for await (const { lines } of basket.reads(BasketService).listIndexedLines({}, { timeoutMs }))
    for (const { basketId, productId, unitPrice } of lines)
      index.set(lineName(basketId, productId), unitPrice);
  return index;
}

/** The list holds each order as its log has it, and nothing else. */
export function* orderListMatches({ orders, orderList }: Books): Iterable<string> {
  for (const [orderId, { buyer, state }] of orders) {
    const { status, total, submittedAt, cancelReason } = state;
    const replayed = create(OrderSummarySchema, { orderId, buyer, status, total, submittedAt, cancelReason });
    const listed = orderList.get(orderId);
    if (!listed || !equals(OrderSummarySchema, listed, replayed))
      yield `the list of orders differs from a replay at order ${orderId}`;
  }
  for (const id of orderList.keys())
    if (!orders.has(id)) yield `order ${id} is listed, but is not in the log`;
}

/** The catalog holds each product as its log has it, and nothing else. */
export function* catalogMatches({ stocks, catalog }: Books): Iterable<string> {
  for (const id of new Set([...stocks.keys(), ...catalog.keys()])) {
    const { name, price, description, brand, type, listed } = stocks.get(id)?.state ?? {};
    const shown = catalog.get(id);
    const replayed = { id, name, price, description, brand, type, listed, stockVersion: shown?.stockVersion };
    if (shown ? !equals(ProductSchema, shown, create(ProductSchema, replayed)) : name)
      yield `the catalog differs from a replay at product ${id}`;
  }
}

/** The index holds each line of each basket at its price, and nothing else. */
export function* productIndexMatches({ basketLines, productIndex }: Books): Iterable<string> {
  for (const line of new Set([...basketLines.keys(), ...productIndex.keys()]))
    if (!sameMoney(basketLines.get(line), productIndex.get(line)))
      yield `the product index differs from a replay at ${line}`;
}
