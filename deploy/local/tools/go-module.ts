import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { requireProgram } from "./find-program.js";

/** Runs `go` with these arguments, and gives its output. */
export type Go = (...args: string[]) => Promise<string>;

/** Gives `build` an empty Go module inside `folder`, and removes that module once `name` is built. */
export async function inGoModule(
  name: string,
  folder: string,
  build: (go: Go) => Promise<void>,
): Promise<void> {
  const program = await requireProgram({
    name: "go",
    version: { args: ["version"], least: "1.24" },
    alsoIn: ["/usr/local/go/bin"],
    debian: `follow https://go.dev/doc/install (Go is needed only to build ${name})`,
    macos: "brew install go",
  });
  const scratch = join(folder, "scratch");
  await mkdir(scratch);
  // GOTELEMETRY cannot be set, and `go telemetry off` would change the user's choice. This variable moves
  // the folder from which Go reads the mode.
  await writeFile(join(scratch, "mode"), "off");
  const env = { TEST_TELEMETRY_DIR: scratch, GOWORK: "off" };
  const go: Go = async (...args) => (await execa(program, args, { cwd: scratch, env })).stdout;
  await go("mod", "init", "tools");
  await build(go);
  await rm(scratch, { recursive: true });
}
