import {
  DelistProductSchema,
  EndStandingOrderSchema,
  ListProductSchema,
  ReceiveStockSchema,
  SetStandingOrderSchema,
  StockService,
} from "#gen/eshop/inventory/v1/stock_pb.js";
import { currencyOf, minorUnits } from "../../../shop/catalog/currency.js";
import { BadValue } from "../../../shop/catalog/numbers.js";
import { StockContract } from "../../inventory/contract.js";
import { sentence, Trouble, unless } from "../failures.js";
import type { Area } from "../http/area.js";
import { linkTo, optionalText, someId, someText, whole } from "../http/fields.js";
import type { Operator } from "./operator.js";

const mostUnits = 1_000_000_000;
const listing = {
  id: someId,
  name: someText,
  price: someText,
  currency: someText,
  brand: optionalText,
  type: optionalText,
  description: optionalText,
};

/** Reads a price as an import does. */
function moneyOf(price: string, name: string): { amount: bigint; currency: string } {
  try {
    const currency = currencyOf(name);
    return { amount: minorUnits(price, currency, "point"), currency: currency.code };
  } catch (error) {
    const { message } = error as Error;
    throw new Trouble(
      400,
      sentence(error instanceof BadValue ? `the price "${price}" ${message.split(":")[0]}` : message),
    );
  }
}

export function addProductActions(pages: Area<Operator>): void {
  pages.action(
    "/console/product/new",
    { ...listing, stock: whole(0, mostUnits) },
    async ({ user: { inventory } }, { id, price, currency, stock, ...details }) => {
      const command = { ...details, price: moneyOf(price, currency), openingStock: stock };
      const taken = await inventory
        .reads(StockService)
        .getStock({ productId: id })
        .catch(unless("NOT_FOUND"));
      if (taken?.stock?.name)
        throw new Trouble(409, `The id ${id} is that of ${taken.stock.name}. Choose another.`);
      await inventory.send(StockContract, ListProductSchema, command, { id });
      return { to: linkTo("/console/product", { id }), text: "The product is on sale." };
    },
  );

  pages.action("/console/product/list", listing, async ({ user }, { id, price, currency, ...details }) => {
    await user.inventory.send(
      StockContract,
      ListProductSchema,
      { ...details, price: moneyOf(price, currency) },
      { id },
    );
    return { text: "The listing is saved. Open baskets follow a new price in a moment." };
  });

  pages.action("/console/product/delist", { id: someId }, async ({ user }, { id }) => {
    await user.inventory.send(StockContract, DelistProductSchema, {}, { id });
    return { text: "The product is delisted, and leaves open baskets." };
  });

  const quantity = whole(1, mostUnits);
  pages.action(
    "/console/product/receive",
    { id: someId, quantity },
    async ({ user }, { id, ...delivery }, requestId) => {
      await user.inventory.send(StockContract, ReceiveStockSchema, delivery, { id, requestId });
      return { text: `Received ${delivery.quantity}.` };
    },
  );

  const standingOrder = { id: someId, cron: someText, quantity, ceiling: whole(0, mostUnits) };
  pages.action("/console/product/standing-order", standingOrder, async ({ user }, { id, ...order }) => {
    await user.inventory.send(StockContract, SetStandingOrderSchema, order, { id });
    return { text: "The standing order is set." };
  });

  pages.action("/console/product/end-standing-order", { id: someId }, async ({ user }, { id }) => {
    await user.inventory.send(StockContract, EndStandingOrderSchema, {}, { id });
    return { text: "The standing order has ended." };
  });
}
