import { create } from "@bufbuild/protobuf";
import pg from "pg";
import { signToken } from "sagamesh/client";
import { ListProductSchema } from "#gen/eshop/inventory/v1/stock_pb.js";
import { type Mesh, startMesh } from "../../deploy/local/mesh.js";
import type { NamedServers } from "../../deploy/local/mesh-servers.js";
import { addItem, awaitOrder, checkOut, stockProduct } from "../../shop/actions.js";
import { importProducts } from "../../shop/catalog/import-products.js";
import { newSecret } from "../../shop/secret.js";
import { connectShop } from "../../shop/shop.js";
import { median } from "../median.js";
import { rest } from "../systems/sagamesh.js";
import { timeMs } from "./study.js";

const [warmUps, samples] = [10, 41];
const secret = newSecret();
const tenant = "default";
const kinds = ["Tent", "Kettle", "Boots", "Rope"];

const paths = {
  "the catalog": "/",
  "one type": "/?type=Tent",
  "a search": "/?search=kettle",
  "a search for two words": "/?search=trail+kettle",
  "a search for two common words that no name has both of": "/?search=tent+kettle",
  "my orders": "/orders",
  "the console's products": "/console/products",
  "the console's orders": "/console/orders",
  "the console's orders of one status and age": "/console/orders?status=4&age=day",
  "the console's overview": "/console",
};

/** One real order, copied in the read model, which is all that a list reads. Every fourth is the guest's. */
async function copyOrders({ servers }: Mesh, schema: string, guest: string, count: number): Promise<void> {
  const client = new pg.Client(await servers.database("sagamesh_ordering"));
  await client.connect();
  const copy = `insert into ${schema}.order_list
    select tenant, gen_random_uuid(), case when n % 4 = 0 then $1 else 'buyer-' || n end, space, 4 + n % 3,
      submitted_at - n * (86000000 / $2::integer), summary
    from ${schema}.order_list, generate_series(1, $2::integer - 1) as n`;
  await client.query(copy, [guest, count]).finally(() => client.end());
}

/** Gives a shop so many products and orders, and returns a way to load its pages as a guest and operator. */
async function fill(mesh: Mesh, schema: string, size: number): Promise<(path: string) => Promise<boolean>> {
  const shop = await connectShop({ urls: mesh.urls, identity: { secret }, tenant });
  try {
    const first = await stockProduct(shop.staff, "first", 500, 9);
    const products = Array.from({ length: size - 1 }, (_, index) => {
      const type = kinds[index % kinds.length];
      const name = `${index % 8 < 4 ? "Trail" : "Camp"} ${type} ${index}`;
      const details = { name, type, brand: `Brand ${index % 10}`, price: first.price, openingStock: 9 };
      return { id: `product-${index}`, listing: create(ListProductSchema, details) };
    });
    await importProducts(shop.staff.inventory, products);
    await addItem(shop.staff, first);
    await awaitOrder(shop.staff, await checkOut(shop.staff));
    await rest(shop);
  } finally {
    shop.close();
  }

  const url = `http://${mesh.web?.url}`;
  const guest = (await fetch(url)).headers.getSetCookie()[0]?.split(";")[0] as string;
  await copyOrders(mesh, schema, guest.replace(/^guest=|\..*/g, ""), size);
  const token = await signToken(secret, { tenant, subject: "bench", roles: ["operator", "staff"] });
  return async (path) => {
    const response = await fetch(url + path, {
      headers: { cookie: `${guest}; operator=${token}` },
      redirect: "error",
    });
    await response.text();
    return response.ok;
  };
}

function startShop(name: string, named: NamedServers): Promise<Mesh> {
  const env = {
    WOW_DATABASE_SCHEMA: name,
    WOW_KAFKA_TOPIC_PREFIX: name,
    OTEL_EXPORTER_OTLP_ENDPOINT: undefined,
  };
  return startMesh({ secret, named: { ...named, otlp: "none" }, env, webPort: 0 });
}

/** The storefront's pages in a small shop and a large one. The two take turns, so noise hits both alike. */
export async function pages({ size }: { size: number }): Promise<void> {
  const small = await startShop("small", {});
  let large: Mesh | undefined;
  try {
    const { local, redisUrl: redis, bootstrapServers: kafka } = small.servers;
    large = await startShop("large", { postgres: local.postgres?.url("postgres"), redis, kafka });
    const [inSmall, inLarge] = [await fill(small, "small", 100), await fill(large, "large", size)];
    const table: Record<string, object> = {};
    for (const [name, path] of Object.entries(paths)) {
      const [few, many]: [number[], number[]] = [[], []];
      let failures = 0;
      for (let round = 0; round < warmUps + samples; round++) {
        few.push(await timeMs(async () => (await inSmall(path)) || failures++));
        many.push(await timeMs(async () => (await inLarge(path)) || failures++));
      }
      const [fewMs, manyMs] = [median(few.slice(warmUps)), median(many.slice(warmUps))];
      const [left, right, ratio] = [fewMs, manyMs, manyMs / fewMs].map((each) => Number(each.toPrecision(3)));
      table[name] = { "ms with 100": left, [`ms with ${size}`]: right, ratio, failures };
      if (failures > 0) process.exitCode = 1;
    }
    console.table(table);
  } finally {
    await large?.stop();
    await small.stop();
  }
}
