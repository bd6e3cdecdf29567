import { readFileSync } from "node:fs";
import { parse, YAMLParseError } from "yaml";
import { messageOf, SagameshError } from "../domain/errors.js";
import { asKey, asVariable, leavesOf, nearestKey, pathOf, type Spelling } from "./keys.js";
import { type Config, configSchema } from "./schema.js";

type Tree = { [key: string]: Tree | string };

function invalid(problems: readonly string[]): SagameshError {
  return new SagameshError("INVALID_CONFIGURATION", `the settings are wrong: ${problems.join("; ")}`);
}

/** Nested and dotted keys come out alike. */
function flatten(value: unknown, key: string): [string, string][] {
  if (Array.isArray(value))
    return [[key, value.map((item) => (typeof item === "string" ? item : "")).join(",")]];
  if (typeof value !== "object" || value === null) return value ? [[key, `${value}`]] : [];
  return Object.entries(value).flatMap(([name, child]) => flatten(child, key ? `${key}.${name}` : name));
}

function readSettingsFile(file: string): [string, string][] {
  try {
    // Every scalar but null stays text, so a password of digits keeps its zeros.
    return flatten(
      parse(new TextDecoder().decode(readFileSync(file)), {
        schema: "failsafe",
        customTags: ["null"],
        logLevel: "error",
      }),
      "",
    );
  } catch (error) {
    // The parser goes on to quote the line, which may hold a secret.
    const reason = error instanceof YAMLParseError ? error.message.split(":\n")[0] : messageOf(error);
    throw invalid([`${file} cannot be read as YAML: ${reason}`]);
  }
}

function setAt(tree: Tree, [first = "", ...rest]: readonly string[], value: string): void {
  if (rest.length === 0) tree[first] = value;
  else {
    if (!Object.hasOwn(tree, first)) tree[first] = {};
    setAt(tree[first] as Tree, rest, value);
  }
}

/**
 * Reads the YAML file that `WOW_CONFIG` names, then the other `WOW_*` variables over it, then `overrides`,
 * whose keys are written as in the file. Throws with every problem at once.
 */
export function loadConfig(
  environment: Record<string, string | undefined>,
  overrides: Record<string, string> = {},
  services: Parameters<typeof configSchema>[0] = [],
): Config {
  const { WOW_CONFIG: file, ...rest } = environment;
  const variables = Object.entries(rest).filter(
    (entry): entry is [string, string] => entry[0].startsWith("WOW_") && !!entry[1],
  );
  const sources: [Spelling, [string, string][]][] = [
    [asKey, file ? readSettingsFile(file) : []],
    [asVariable, variables],
    [asKey, Object.entries(overrides)],
  ];

  const schema = configSchema(services);
  const leaves = leavesOf(schema);
  const tree: Tree = {};
  const problems: string[] = [];
  for (const [spelling, entries] of sources) {
    for (const [key, value] of entries) {
      const path = pathOf(leaves, key, spelling);
      const shown = key.slice(0, 200);
      if (/[\0\p{Cs}]/u.test(`${key} ${value}`))
        problems.push(`${shown} holds a NUL or half of a surrogate pair`);
      else if (path) setAt(tree, path, value);
      else problems.push(`${shown} is not a setting: did you mean ${nearestKey(leaves, shown, spelling)}?`);
    }
  }
  const { data, error } = schema.safeParse(tree);
  for (const { path, message } of error?.issues ?? [])
    problems.push(`${asKey.spell(path.map(String))}: ${message}`);
  if (!data || problems.length > 0) throw invalid(problems);
  return data;
}
