import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { badInput } from "../cli-error.js";
import { ownFolder, ownPackage, packInto } from "./own-package.js";

const template = join(ownFolder, "templates", "service");
/** The name of the template's own context. */
const placeholder = "starter";
const generated = join("src", "gen");

/** It has to name an npm package, a protobuf package, a PostgreSQL schema and a Kubernetes object. */
function checkName(name: string): void {
  if (!/^[a-z](-?[a-z0-9])*$/.test(name) || name.length > 30) {
    const rule = "up to 30 lower-case letters, digits and single dashes, such as gift-cards";
    throw badInput(`"${name}" cannot name a service: begin with a letter, and use ${rule}`);
  }
  if (/^(sagamesh$|information-schema$|pg-|wow(-|$))/.test(name))
    throw badInput(`"${name}" cannot name a service: Sagamesh or PostgreSQL keeps that name for itself`);
}

async function isFree(folder: string): Promise<boolean> {
  return !existsSync(folder) || ((await stat(folder)).isDirectory() && (await readdir(folder)).length === 0);
}

function packageJsonOf(name: string, tarball: string): object {
  const versions = { ...ownPackage.dependencies, ...ownPackage.devDependencies };
  const pinned = (...names: string[]): object =>
    Object.fromEntries(names.map((each) => [each, versions[each]]));
  return {
    name,
    private: true,
    type: "module",
    engines: ownPackage.engines,
    scripts: {
      build: "buf generate && tsc",
      test: "npm run -s build && vitest run --dir src",
      start: "npm run -s build && node dist/dev.js",
    },
    dependencies: {
      ...pinned("@bufbuild/protobuf", "@bufbuild/protovalidate"),
      sagamesh: `file:vendor/${tarball}`,
    },
    devDependencies: pinned(
      "@bufbuild/buf",
      "@bufbuild/protoc-gen-es",
      "@types/node",
      "typescript",
      "vitest",
    ),
  };
}

async function copyTemplate(folder: string, context: string): Promise<void> {
  for (const file of await readdir(template, { recursive: true })) {
    const source = join(template, file);
    if (file.startsWith(generated) || (await stat(source)).isDirectory()) continue;
    // The ending hides a file from the tools that would act on it here, such as npm and buf.
    const target = join(folder, file.replace(/\.template$/, "").replaceAll(placeholder, context));
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, (await readFile(source, "utf8")).replaceAll(placeholder, context));
  }
}

/** Makes a project in a new or empty folder, and returns the name of its context. A failure leaves no part of it. */
export async function createProject(folder: string): Promise<string> {
  const name = basename(resolve(folder));
  checkName(name);
  if (!(await isFree(folder)))
    throw badInput(`${folder} is there already, and is no empty folder: choose another name`);
  const context = name.replaceAll("-", "_");
  const vendor = join(folder, "vendor");
  const made = await mkdir(folder, { recursive: true });
  try {
    await mkdir(vendor);
    const packageJson = packageJsonOf(name, await packInto(vendor));
    await writeFile(join(folder, "package.json"), `${JSON.stringify(packageJson, null, 2)}\n`);
    await copyTemplate(folder, context);
    return context;
  } catch (error) {
    const parts = made ? [made] : (await readdir(folder)).map((part) => join(folder, part));
    await Promise.all(parts.map((part) => rm(part, { recursive: true })));
    throw error;
  }
}
