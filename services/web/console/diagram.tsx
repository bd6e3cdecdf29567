import type { VNode } from "preact";
import { type Manifest, shortName, unhandledRejections } from "sagamesh/operations";
import type { Area } from "../http/area.js";
import { ContextName, Missing } from "../views/contexts.js";
import { Heading } from "../views/heading.js";
import { Table } from "../views/lists.js";
import { type Arrow, type Box, diagramOf, lineHeight } from "./diagram-layout.js";
import { askEach, type Operator } from "./operator.js";

/** A smooth line from the first point to the last, which bends towards those between. */
function curveOf({ points }: Arrow): string {
  const bends = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? "M" : "L"}${x} ${y}`;
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return bends.join("");
}

function Labels({ x, y, labels }: Arrow): VNode {
  const top = y - (lineHeight * labels.length) / 2;
  return (
    <g class="labels">
      {labels.map((label, index) => (
        <text x={x} y={top + lineHeight * index + 11}>
          {label}
        </text>
      ))}
    </g>
  );
}

function Node({ x, y, width, height, name, context, kind, lines }: Box): VNode {
  return (
    <g class={`box ${kind} in-${context}`}>
      <rect
        x={x - width / 2}
        y={y - height / 2}
        width={width}
        height={height}
        rx={kind === "aggregate" ? 6 : height / 2}
      />
      <text x={x} y={y - height / 2 + 24} class="name">
        {name}
      </text>
      {lines.map((line, index) => (
        <text x={x} y={y - height / 2 + 40 + lineHeight * index}>
          {line}
        </text>
      ))}
    </g>
  );
}

function Drawing({ manifests }: { manifests: readonly Manifest[] }): VNode {
  const { width, height, boxes, arrows } = diagramOf(manifests);
  return (
    <section class="card diagram" aria-label="Diagram">
      <svg viewBox={`0 0 ${width} ${height}`} role="img">
        <title>The aggregates and sagas, and the messages between them. The table below says the same.</title>
        <marker
          id="head"
          viewBox="0 0 10 10"
          refX="9"
          refY="5"
          markerUnits="userSpaceOnUse"
          markerWidth="10"
          markerHeight="10"
          orient="auto"
        >
          <path d="M0 0l10 5-10 5z" />
        </marker>
        {arrows.map((arrow) => (
          <path class={`arrow ${arrow.how}`} d={curveOf(arrow)} marker-end="url(#head)" />
        ))}
        {arrows.map((arrow) => (
          <Labels {...arrow} />
        ))}
        {boxes.map((box) => (
          <Node {...box} />
        ))}
      </svg>
      <ul class="legend">
        {["event", "command", "call", "receipt", "timer"].map((how) => (
          <li>
            <svg viewBox="0 0 30 6" aria-hidden="true">
              <path class={`arrow ${how}`} d="M0 3h30" />
            </svg>{" "}
            {how}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function addDiagram(pages: Area<Operator>): void {
  const path = "/console/diagram";
  pages.page(path, {}, async (operator) => {
    const { answers: manifests, missing } = await askEach(operator, ({ operations }) =>
      operations.getManifest({}),
    );
    const parking = unhandledRejections(manifests);
    const parks = (context: string, subscription: string, command: string): boolean =>
      parking.some(
        (each) => each.context === context && each.subscription === subscription && each.command === command,
      );
    const names = (types: readonly string[]): string => types.map(shortName).join(", ");
    const body = (
      <>
        <Heading title="Flow diagram">
          Drawn from the Manifests of the running services, so it is what the code does.
        </Heading>
        <Missing contexts={missing} />
        {manifests.length > 0 && <Drawing manifests={manifests} />}
        <h2>Handlers</h2>
        <Table
          wraps
          label="Handlers"
          columns={["Service", "Subscription", "Takes", "Sends"]}
          empty="No service answers."
        >
          {manifests.flatMap(({ context, subscriptions }) =>
            subscriptions.map(({ name, trigger, source, types, derives, calls, schedules }) => (
              <tr>
                <td>
                  <ContextName context={context} />
                </td>
                <td>
                  <code>{name}</code>
                </td>
                <td class="prose">
                  <span class="quiet">on</span> {names(types) || `every commit of ${source}`}{" "}
                  {(trigger === "committed" || trigger === "rejected") && trigger}
                </td>
                <td class="prose">
                  {calls.length + derives.length + schedules.length > 0 && "→ "}
                  {[...calls, ...derives, ...schedules]
                    .map((command) => shortName(command) + (parks(context, name, command) ? "*" : ""))
                    .join(", ")}
                </td>
              </tr>
            )),
          )}
        </Table>
        <p class="small quiet">* No handler takes a rejection of this command, so one would be parked.</p>
      </>
    );
    return { title: "Flow diagram", section: path, body };
  });
}
