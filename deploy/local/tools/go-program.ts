import { join } from "node:path";
import { findProgram, type VersionCheck } from "./find-program.js";
import { inGoModule } from "./go-module.js";
import { installOnce } from "./install-once.js";

/** A program that is built from its Go source. */
export interface GoProgram {
  /** The name of the executable. */
  readonly name: string;
  /** The import path of its main package. */
  readonly module: string;
  readonly version: string;
  /** How long a first build takes on two cores. */
  readonly takes?: string;
  /** When given, a program on the PATH that passes this check is used and nothing is built. */
  readonly onPath?: VersionCheck;
}

function build({ name, module, version }: GoProgram, draft: string): Promise<void> {
  return inGoModule(name, draft, async (go) => {
    // `go install` refuses modules that have `replace` lines; as a dependency, theirs are ignored.
    await go("get", "-tool", `${module}@${version}`);
    await go("build", "-buildvcs=false", "-o", join(draft, name), module);
  });
}

/** The path of a Go program at a pinned version, built into the user's cache on first use. */
export async function goProgram(program: GoProgram): Promise<string> {
  const { name, version, onPath, takes = "a few minutes" } = program;
  const found = onPath && (await findProgram({ name, version: onPath }));
  if (found) return found;
  const install = (draft: string): Promise<void> => build(program, draft);
  return join(await installOnce({ name, version, takes, install }), name);
}
