import { create } from "@bufbuild/protobuf";
import { columnsOf, projection, type Sql, type StateEvent } from "sagamesh";
import {
  type ListIndexedLinesResponse_IndexedLine as IndexedLine,
  ListIndexedLinesResponse_IndexedLineSchema as IndexedLineSchema,
  QuantityChangedSchema,
} from "#gen/eshop/basket/v1/basket_pb.js";
import { Basket } from "./domain/basket.js";
import { type BasketEvent, linesPricedBy } from "./domain/line-changes.js";

/** The product whose line an event takes out, `null` for every line, or nothing. */
function removedBy(event: BasketEvent): (string | null)[] {
  switch (event.$typeName) {
    case "eshop.basket.v1.ItemRemoved":
    case "eshop.basket.v1.ItemDropped":
      return [event.productId];
    case "eshop.basket.v1.BasketCleared":
    case "eshop.basket.v1.BasketCheckedOut":
      return [null];
    default:
      return [];
  }
}

function pricedRows({
  ref,
  version,
  events,
  state,
}: StateEvent<typeof Basket.initial, BasketEvent>): unknown[][] {
  return events
    .flatMap((event) => linesPricedBy(event, state))
    .map(({ productId, unitPrice }) => [
      ref.tenant,
      ref.id,
      productId,
      version,
      unitPrice?.amount,
      unitPrice?.currency,
    ]);
}

/** Finds the baskets that hold a product. Only the lines that a commit touched are written. */
export const productIndex = projection("ProductIndex", Basket, {
  events: Basket.events.filter((event) => event !== QuantityChangedSchema),

  async apply(commits, sql) {
    const priced = commits.flatMap(pricedRows);
    const removed = commits.flatMap(({ ref, version, events }) =>
      events.flatMap(removedBy).map((productId) => [ref.tenant, ref.id, productId, version]),
    );
    if (priced.length > 0) {
      await sql.query(
        `insert into ${sql.schema}.product_index as held
         select distinct on (tenant, basket_id, product_id) *
         from unnest($1::text[], $2::text[], $3::text[], $4::bigint[], $5::bigint[], $6::text[])
           as line (tenant, basket_id, product_id, version, amount, currency)
         order by tenant, basket_id, product_id, version desc
         on conflict (tenant, basket_id, product_id) do update
         set basket_version = excluded.basket_version, amount = excluded.amount, currency = excluded.currency
         where held.basket_version <= excluded.basket_version`,
        columnsOf(priced),
      );
    }
    if (removed.length > 0) {
      // Checkouts empty this table. If it was analyzed then, the planner would walk all of it for each basket.
      // These settings, the range and its order leave it only the primary key.
      await sql.query(
        "select set_config(name, 'off', true) from unnest(array['enable_seqscan', 'enable_sort', 'jit']) as name",
      );
      await sql.query(
        `delete from ${sql.schema}.product_index where ctid = any (array(
           select held.ctid
           from unnest($1::text[], $2::text[], $3::text[], $4::bigint[]) as gone (tenant, basket_id, product_id, version),
           lateral (
             select ctid from ${sql.schema}.product_index
             where tenant = gone.tenant and basket_id between gone.basket_id and gone.basket_id
               and product_id = coalesce(gone.product_id, product_id) and basket_version < gone.version
             order by basket_id offset 0
           ) as held
         ))`,
        columnsOf(removed),
      );
    }
  },

  // A price that changed while the index was empty would reach no basket. So a rebuild writes over the
  // rows instead, and their versions keep an old commit from undoing a newer one.
  async clear() {},
});

const pageSize = 2000;

/** All of a tenant's rows, page by page. */
export async function* indexedLines(sql: Sql, tenant: string): AsyncIterable<IndexedLine[]> {
  for (let last: IndexedLine | undefined; ; ) {
    const rows = await sql.query<{ basketId: string; productId: string; amount: string; currency: string }>(
      `select basket_id as "basketId", product_id as "productId", amount::text, currency
       from ${sql.schema}.product_index where tenant = $1 and (basket_id, product_id) > ($2, $3)
       order by basket_id, product_id limit ${pageSize}`,
      [tenant, last?.basketId ?? "", last?.productId ?? ""],
    );
    if (rows.length === 0) return;
    const lines = rows.map(({ amount, currency, ...line }) =>
      create(IndexedLineSchema, { ...line, unitPrice: { amount: BigInt(amount), currency } }),
    );
    yield lines;
    last = lines.at(-1);
  }
}
