import { shortName } from "../domain/names.js";
import type { Manifest } from "../operations/operated.js";
import { indented, table } from "./terminal/layout.js";

function listed(lists: Record<string, readonly string[]>): string[] {
  const rows = Object.entries(lists).filter(([, names]) => names.length > 0);
  return indented(table(rows.map(([label, names]) => [label, names.map(shortName).join(", ")])));
}

export function describeManifest({ context, aggregates, subscriptions }: Manifest): string[] {
  const decided = aggregates.flatMap(
    ({ name, commands, publicCommands, events, errors, schedules, published }) => [
      `aggregate ${name}${published ? ", published" : ""}`,
      ...listed({
        public: publicCommands,
        internal: commands.filter((command) => !publicCommands.includes(command)),
        events,
        errors,
        schedules,
      }),
    ],
  );
  const derived = subscriptions.flatMap(
    ({ name, kind, trigger, source, types, derives, calls, schedules }) => [
      `${kind} ${name}${source && `, on ${source}`}`,
      ...listed({ [trigger]: types.length > 0 ? types : ["all"], derives, calls, schedules }),
    ],
  );
  return [`context ${context}`, ...indented([...decided, ...derived])];
}
