import { randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Where services that run for development keep their data, and the command line looks for them. */
export const defaultDataFolder = ".data";

const addressesFile = "addresses";

export function secretFileIn(folder: string): string {
  return join(folder, "auth-secret");
}

/** A link appears whole and replaces nothing, so processes that start together all read the first one's secret. */
function createSecret(file: string): void {
  const draft = `${file}.${randomBytes(8).toString("hex")}`;
  try {
    writeFileSync(draft, randomBytes(32).toString("hex"), { mode: 0o600, flag: "wx", flush: true });
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The secret that signs development tokens: `WOW_AUTH_SECRET`, or one that is made once and kept in the folder. */
export function developmentSecret(folder: string): string {
  if (process.env.WOW_AUTH_SECRET) return process.env.WOW_AUTH_SECRET;
  const file = secretFileIn(folder);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(file)) createSecret(file);
  return readFileSync(file, "utf8").trim();
}

/** Tells the command line where the services on this folder listen. Call the result when they have stopped. */
export function noteAddresses(folder: string, addresses: readonly string[]): () => void {
  const file = join(folder, addressesFile);
  writeFileSync(file, addresses.join("\n"));
  return () => rmSync(file, { force: true });
}

export function notedAddresses(folder: string): string[] | undefined {
  const file = join(folder, addressesFile);
  return existsSync(file) ? readFileSync(file, "utf8").match(/\S+/g)?.slice() : undefined;
}
