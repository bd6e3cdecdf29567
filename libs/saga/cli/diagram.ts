import { shortName } from "../domain/names.js";
import { type Link, linksOf, unhandledRejections } from "../operations/links.js";
import type { Manifest } from "../operations/operated.js";

const arrows: Record<Link["how"], string> = {
  event: "-->",
  command: "-->",
  call: "==>",
  receipt: "-.->",
  timer: "-.->",
};

/** Every character that Mermaid, Markdown or HTML might act on becomes an entity code. */
function quoted(text: string): string {
  return `"${text.replace(/[^A-Za-z0-9 .,]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

/** Draws aggregates and subscriptions, with the events, commands and receipts between them. */
export function diagramOf(manifests: readonly Manifest[]): string[] {
  const ids = new Map<string, string>();
  const boxes: string[] = [];
  /** Nodes are numbered, so no name is ever read as syntax. One that no Manifest has is drawn outside the contexts. */
  function node(key: string, shape: string = `[/${quoted(key)}/]`): string {
    const id = ids.get(key) ?? `n${ids.size}`;
    if (!ids.has(key)) boxes.push(`  ${id}${shape}`);
    ids.set(key, id);
    return id;
  }
  for (const [index, { context, aggregates, subscriptions }] of manifests.entries()) {
    boxes.push(`  subgraph c${index}[${quoted(context)}]`);
    for (const { name } of aggregates) node(`${context}.${name}`, `[(${quoted(name)})]`);
    for (const { name } of subscriptions) node(`${context} ${name}`, `(${quoted(name)})`);
    boxes.push("  end");
  }

  const edges = new Set(
    linksOf(manifests).map(
      ({ from, to, how, label }) => `  ${node(from)} ${arrows[how]}|${quoted(label)}| ${node(to)}`,
    ),
  );

  const unhandled = unhandledRejections(manifests).map(
    ({ context, subscription, command }) =>
      `  %%   ${quoted(`${shortName(command)} from ${subscription} of ${context}`)}`,
  );
  const heading =
    unhandled.length > 0
      ? "These commands' rejections have no handler, and would park:"
      : "Every derived command's rejection has a handler.";
  return ["flowchart LR", ...boxes, ...edges, `  %% ${heading}`, ...unhandled];
}
