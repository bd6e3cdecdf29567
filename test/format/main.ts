import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Command } from "commander";
import { openInbox } from "../../libs/saga/embedded/inbox.js";
import { inboxSchema } from "../../libs/saga/embedded/inbox-consumer.js";
import { pgliteDatabase } from "../../libs/saga/embedded/pglite.js";
import { contexts } from "../../shop/contexts.js";
import { startEmbeddedShop } from "../../shop/embedded.js";
import { newSecret } from "../../shop/secret.js";
import { connectShop } from "../../shop/shop.js";
import { leaveWorkOpen } from "./day.js";
import { dumpSchema } from "./dump.js";

const [name] = new Command("npm run test:keep --")
  .description("Saves a shop's data and records in today's format, for every later version to open.")
  .argument("<name>", "of the file in test/format/kept, such as a release's version")
  .parse().args;

const migrationsOf = (folder: string): URL => new URL(`../../${folder}/migrations`, import.meta.url);
const folder = mkdtempSync(join(tmpdir(), "sagamesh-"));
try {
  const empty = await pgliteDatabase(join(folder, "pglite"));
  await (await openInbox(empty)).send("wow.inventory.commands", [
    { key: "key", value: Buffer.from("garbage") },
  ]);
  await empty.close();

  const secret = newSecret();
  const settings = { "wow.log.level": "silent", "wow.services.ordering.provider-timeout-ms": "100" };
  const { urls, stop } = await startEmbeddedShop({ folder, secret, settings });
  const shop = await connectShop({ urls, tenant: "default", identity: { secret } });
  await leaveWorkOpen(shop).finally(shop.close).finally(stop);

  const database = await pgliteDatabase(join(folder, "pglite"));
  const scripts = [
    await dumpSchema(database, inboxSchema, { library_migrations: migrationsOf("libs/saga/embedded") }),
  ];
  for (const context of contexts) {
    // Loading it is to count as an upgrade in place, not as a restore.
    await database.query(`update ${context}.log set place = null`);
    const migrations = {
      library_migrations: migrationsOf("libs/saga/postgres"),
      service_migrations: migrationsOf(`services/${context}`),
    };
    scripts.push(await dumpSchema(database, context, migrations));
  }
  await database.close();
  writeFileSync(`test/format/kept/${name}.sql.gz`, gzipSync(scripts.join("")));
} finally {
  rmSync(folder, { recursive: true });
}
