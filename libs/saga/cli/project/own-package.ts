import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";

interface PackageJson {
  readonly engines: object;
  readonly files: readonly string[];
  readonly dependencies: Readonly<Record<string, string>>;
  readonly devDependencies: Readonly<Record<string, string>>;
}

const require = createRequire(import.meta.url);

/** The Sagamesh that is running: a checkout, or an installed package. */
export const ownFolder: string = dirname(require.resolve("sagamesh/package.json"));
export const ownPackage: PackageJson = require("sagamesh/package.json");

/** Packs it into a folder, and returns the tarball's name. */
export async function packInto(folder: string): Promise<string> {
  const copy = await mkdtemp(join(tmpdir(), "sagamesh-"));
  try {
    const parts = ["LICENSE", "README.md", ...ownPackage.files.filter((part) => !part.startsWith("!"))];
    await Promise.all(parts.map((part) => cp(join(ownFolder, part), join(copy, part), { recursive: true })));
    // Without its scripts: npm 10 runs `prepare` despite --ignore-scripts, and an installed package cannot build.
    await writeFile(join(copy, "package.json"), JSON.stringify({ ...ownPackage, scripts: {} }, null, 2));
    const { stdout } = await execa({ cwd: copy })`npm pack --json --pack-destination ${resolve(folder)}`;
    return JSON.parse(stdout)[0].filename;
  } finally {
    await rm(copy, { recursive: true, force: true });
  }
}
