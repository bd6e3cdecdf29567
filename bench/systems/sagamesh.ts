import { StockService } from "#gen/eshop/inventory/v1/stock_pb.js";
import { OrderStatus } from "#gen/eshop/ordering/v1/order_pb.js";
import { type Mesh, type MeshOptions, startMesh } from "../../deploy/local/mesh.js";
import { addItem, awaitOrder, checkOut, type Product, statusName, stockProduct } from "../../shop/actions.js";
import { audit } from "../../shop/audit/audit.js";
import { settle } from "../../shop/audit/settle.js";
import { contexts } from "../../shop/contexts.js";
import { newSecret } from "../../shop/secret.js";
import { connectShop, type Shop, type User } from "../../shop/shop.js";
import { inClosedLoop, type Prepared } from "../measure.js";
import { awaitLastBaskets, type Baskets, catalogSize, itemsPerBuyer, type System, units } from "./system.js";

const setupClients = 256;

export interface Sagamesh extends System {
  readonly mesh: Mesh;
  readonly secret: string;
  readonly shop: Shop;
  readonly catalog: readonly Product[];
  /** The same mesh in another tenant, through plain unary calls. */
  unary(): Promise<Sagamesh>;
}

/** Waits until every subscription has caught up. */
export async function rest(shop: Shop): Promise<void> {
  const behind = await settle(shop, 600_000);
  if (behind.length > 0) throw new Error(`work did not settle: ${behind.join(", ")}`);
}

/** Waits like `rest`, and names what is still behind when a backlog would soon fail the run. */
async function drain(shop: Shop): Promise<void> {
  const behind = await settle(shop, 1500);
  if (behind.length === 0) return;
  console.log(`Still behind after 1.5 s: ${behind.join(", ")}`);
  await rest(shop);
}

function pidsOf({ replicas, servers }: Mesh): Record<string, number> {
  const { stop: _stop, ...local } = servers.local;
  return Object.fromEntries([
    ...contexts.flatMap((context) =>
      replicas[context].map(({ pid }, index) => [context + (index || ""), pid]),
    ),
    ...Object.entries(local).map(([name, server]) => [name, server?.pid]),
  ]);
}

async function open(mesh: Mesh, secret: string, unary: boolean): Promise<Sagamesh> {
  const connect = (urls: Mesh["urls"], tenant?: string): Promise<Shop> =>
    connectShop({ urls, identity: { secret }, unary, tenant });
  const shop = await connect(mesh.urls);
  // Buyers are spread over the replicas.
  const doors = await Promise.all(
    mesh.replicas.basket.map((_, index) => {
      const urls = contexts.map((context) => [context, mesh.replicas[context][index]?.url]);
      return connect(Object.fromEntries(urls), shop.tenant);
    }),
  );
  const catalog: Product[] = [];
  const acknowledged: string[] = [];
  let buyerCount = 0;

  await inClosedLoop(catalogSize, setupClients, async (index) => {
    catalog[index] = await stockProduct(shop.staff, `product-${index}`, 500 + index, units);
  });

  async function newBuyers(count: number): Promise<User[]> {
    const buyers: User[] = [];
    await inClosedLoop(count, setupClients, async (index) => {
      buyers[index] = await (doors[index % doors.length] as Shop).buyer(`buyer-${buyerCount++}`);
    });
    return buyers;
  }

  async function isCommitted(index: number): Promise<boolean> {
    const { stock } = await shop.staff.inventory
      .reads(StockService)
      .getStock({ productId: catalog[index]?.id });
    return stock?.reserved === 0n;
  }

  async function checkouts(baskets: Baskets): Promise<Prepared> {
    const buyers = await newBuyers(baskets.length);
    await inClosedLoop(baskets.length, setupClients, async (index) => {
      for (const product of baskets[index] ?? [])
        await addItem(buyers[index] as User, catalog[product] as Product);
    });
    await rest(shop);
    return {
      async operation(index: number): Promise<void> {
        const buyer = buyers[index] as User;
        const checkout = await checkOut(buyer);
        acknowledged.push(checkout.result.orderId);
        const order = await awaitOrder(buyer, checkout);
        if (order.status !== OrderStatus.PAID)
          throw new Error(`an order was ${statusName(order)}: ${order.cancelReason}`);
      },
      finish: () => awaitLastBaskets(baskets, isCommitted),
      drain: () => drain(shop),
    };
  }

  return {
    name: unary ? "sagamesh-unary" : "sagamesh",
    mesh,
    secret,
    shop,
    catalog,
    pids: pidsOf(mesh),
    checkouts,
    async commands(count: number): Promise<Prepared> {
      const buyers = await newBuyers(Math.ceil(count / itemsPerBuyer));
      return {
        operation: (index) =>
          addItem(buyers[index % buyers.length] as User, catalog[index % catalogSize] as Product),
        drain: () => drain(shop),
      };
    },
    unary: () => open(mesh, secret, true),
    violations: async () => (await audit(shop, acknowledged)).violations,
    async stop(): Promise<void> {
      for (const each of [shop, ...doors]) each.close();
      if (!unary) await mesh.stop();
    },
  };
}

/** The mesh as it ships: three processes with default settings, authentication, fsync, and every trace exported. */
export async function startSagamesh(options: Partial<MeshOptions> = {}): Promise<Sagamesh> {
  const secret = newSecret();
  return open(await startMesh({ ...options, secret }), secret, false);
}
