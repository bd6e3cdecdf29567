import { type DescMessage, fromBinary, type MessageShape } from "@bufbuild/protobuf";
import { type Any, anyUnpack } from "@bufbuild/protobuf/wkt";
import type { Client } from "sagamesh/client";
import { readParked } from "sagamesh/operations";
import {
  BasketCheckedOutSchema,
  BasketStateSchema,
  ItemsRestoredSchema,
} from "#gen/eshop/basket/v1/basket_pb.js";
import type { Product } from "#gen/eshop/inventory/v1/catalog_pb.js";
import { type StockState, StockStateSchema } from "#gen/eshop/inventory/v1/stock_pb.js";
import { type OrderState, OrderStateSchema } from "#gen/eshop/ordering/v1/order_pb.js";
import { PaymentStateSchema } from "#gen/eshop/ordering/v1/payment_pb.js";
import { type OrderSummary, PaymentSimulatorService } from "#gen/eshop/ordering/v1/reads_pb.js";
import type { Money } from "#gen/eshop/pricing/v1/pricing_pb.js";
import { OperationsService, type Parked, type Replayed } from "#gen/wow/v1/operations_pb.js";
import { operatedBy, type Staffed } from "../shop.js";
import { lineName, readOrderList, readProductIndex, readProducts } from "./read-models.js";

/** What the three services have stored for one tenant. */
export interface Books {
  /** By order id: who checked out, and why the items were given back, if they were. */
  readonly checkouts: Map<string, { buyer: string; restored?: string }>;
  readonly orders: Map<string, { buyer: string; state: OrderState }>;
  /** The read model of the orders, by order id. */
  readonly orderList: Map<string, OrderSummary>;
  readonly stocks: Map<string, { state: StockState; reservations: readonly string[] }>;
  readonly catalog: Map<string, Product>;
  /** The prices of the lines in all baskets, from the log and from the index. */
  readonly basketLines: Map<string, Money | undefined>;
  readonly productIndex: Map<string, Money | undefined>;
  /** The provider's net charge by order id. */
  readonly charges: Map<string, bigint>;
  readonly parked: Parked[];
  /** The aggregates whose snapshots differ from a replay. */
  readonly badSnapshots: string[];
}

const timeoutMs = 10 * 60 * 1000;

/** Reads the books through the services' operator API, which replays every aggregate from its log. */
export async function readBooks({ staff }: Staffed): Promise<Books> {
  const books: Books = {
    checkouts: new Map(),
    orders: new Map(),
    orderList: await readOrderList(staff),
    stocks: new Map(),
    catalog: await readProducts(staff),
    basketLines: new Map(),
    productIndex: await readProductIndex(staff, timeoutMs),
    charges: new Map(),
    parked: [],
    badSnapshots: [],
  };

  async function replay<State extends DescMessage>(
    [client, aggregate, schema]: [Client, string, State],
    take: (state: MessageShape<State>, replayed: Replayed) => void,
  ): Promise<void> {
    const eventTypes = [BasketCheckedOutSchema.typeName, ItemsRestoredSchema.typeName];
    for await (const page of client
      .reads(OperationsService)
      .replay({ aggregate, eventTypes }, { timeoutMs })) {
      for (const replayed of page.aggregates) {
        if (!replayed.matchesSnapshot) books.badSnapshots.push(`${aggregate} ${replayed.id}`);
        take(fromBinary(schema, (replayed.state as Any).value), replayed);
      }
    }
  }

  await Promise.all([
    replay([staff.basket, "basket", BasketStateSchema], ({ lines }, { owner: buyer, events }) => {
      for (const { productId, unitPrice } of lines)
        books.basketLines.set(lineName(buyer, productId), unitPrice);
      for (const event of events) {
        const restored = anyUnpack(event, ItemsRestoredSchema);
        const { orderId } = restored ?? fromBinary(BasketCheckedOutSchema, event.value);
        books.checkouts.set(orderId, { buyer, restored: restored?.reason });
      }
    }),
    replay([staff.ordering, "order", OrderStateSchema], (state, { id, owner }) =>
      books.orders.set(id, { buyer: owner, state }),
    ),
    replay([staff.ordering, "payment", PaymentStateSchema], () => undefined),
    replay([staff.inventory, "stock", StockStateSchema], (state, { id, openActivities }) =>
      books.stocks.set(id, { state, reservations: openActivities }),
    ),
  ]);
  for await (const { net } of staff.ordering.reads(PaymentSimulatorService).listCharges({}, { timeoutMs })) {
    for (const [orderId, amount] of Object.entries(net)) books.charges.set(orderId, amount);
  }
  for (const service of Object.values(operatedBy(staff)))
    books.parked.push(...(await readParked({ service, filter: {} })));
  return books;
}
