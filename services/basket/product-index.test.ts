import { readFileSync } from "node:fs";
import { create } from "@bufbuild/protobuf";
import { PGlite } from "@electric-sql/pglite";
import { expect, onTestFinished, test } from "vitest";
import { BasketClearedSchema } from "#gen/eshop/basket/v1/basket_pb.js";
import { productIndex } from "./product-index.js";

const fill = `insert into product_index select 't', basket, product, 1, 1, 'USD'
  from generate_series(1, 1000) basket, generate_series(1, 3) product on conflict do nothing`;

test.each([
  ["analyzed when it was empty", "delete from product_index"],
  ["analyzed with one basket left", "delete from product_index where basket_id <> '1'"],
])("an emptied basket costs only its own rows, in a table that was %s", async (_when, emptying) => {
  const database = await PGlite.create();
  onTestFinished(() => database.close());
  await database.exec(readFileSync(new URL("migrations/001.do.repricing.sql", import.meta.url), "utf8"));
  for (const script of [fill, emptying, "vacuum (analyze, truncate off) product_index", fill])
    await database.exec(script);

  await database.transaction(async (transaction) => {
    const query = async (text, values?) => (await transaction.query(text, values)).rows;
    const counted = `select sum(pg_stat_get_xact_tuples_returned(oid))::integer as reads
      from pg_class where relname like 'product_index%'`;
    const [before] = await query(counted);
    const commit = {
      ref: { tenant: "t", id: "7" },
      version: 2,
      events: [create(BasketClearedSchema)],
      state: { lines: [] },
    };
    await productIndex.apply([commit], { schema: "public", query });
    const [after] = await query(counted);
    expect(after.reads - before.reads).toBeLessThan(20);
    expect(await query("select count(*)::integer from product_index")).toEqual([{ count: 2997 }]);
  });
});
