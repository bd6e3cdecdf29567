import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stayWarmFlags } from "../../deploy/local/mesh.js";
import { freePort, launch, type Server } from "../../deploy/local/servers/index.js";
import { accepts } from "../../deploy/local/servers/ports.js";

/** The package of the peers. This file runs from `dist/bench/systems`. */
export const peersFolder: string = fileURLToPath(new URL("../../../bench/peers", import.meta.url));

/** A program that comes in one npm package for each platform. */
export function peerProgram(packageName: string, program: string): string {
  return join(peersFolder, "node_modules", `${packageName}-linux-${process.arch}`, "bin", program);
}

/** Runs a peer's application on this process's Node. */
export async function launchPeer(
  name: string,
  folder: string,
  env: NodeJS.ProcessEnv,
): Promise<Server & { url: string }> {
  const port = await freePort();
  const server = await launch({
    name,
    command: process.execPath,
    args: [...stayWarmFlags, join(peersFolder, `${name}.ts`)],
    env: { ...env, NODE_ENV: "production", PORT: `${port}` },
    logFile: join(folder, `${name}.log`),
    ready: () => accepts(port),
  });
  return Object.assign(server, { url: `http://127.0.0.1:${port}` });
}
