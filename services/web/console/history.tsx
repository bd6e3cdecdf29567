import type { VNode } from "preact";
import {
  describeTimer,
  hopOf,
  latestDecisions,
  type Messages,
  messagesOf,
  outcomeOf,
  senderOf,
  shortName,
} from "sagamesh/operations";
import type { Decision } from "#gen/wow/v1/log_pb.js";
import { Trouble, unless } from "../failures.js";
import type { Area } from "../http/area.js";
import { linkTo, someId, someText, whole } from "../http/fields.js";
import { Heading } from "../views/heading.js";
import { Table } from "../views/lists.js";
import { When } from "../views/values.js";
import { FlowLink } from "./flow-link.js";
import { askEach, type Operator } from "./operator.js";

const path = "/console/history";
const pageSize = 50;

const pretty = (value: unknown): string => JSON.stringify(value, undefined, 2);

function Row({ decision, decode }: { decision: Decision } & Pick<Messages, "decode">): VNode {
  const hop = hopOf(decision);
  return (
    <tr>
      <td>{decision.sequence}</td>
      <td>
        <When time={decision.time} />
      </td>
      <td>
        <code>{shortName(hop.command)}</code>
        <p class="small quiet">
          {hop.transport}, {senderOf(hop)}
        </p>
      </td>
      <td class="prose">
        {hop.outcome === "committed" ? (
          <details>
            <summary>{outcomeOf(hop)}</summary>
            {decision.events.map((event) => (
              <pre>{pretty(decode(event))}</pre>
            ))}
          </details>
        ) : (
          outcomeOf(hop)
        )}
      </td>
      <td>
        <FlowLink id={hop.flowId} />
      </td>
    </tr>
  );
}

export function addHistory(pages: Area<Operator>): void {
  const fields = { aggregate: someText, id: someId, before: whole(2, 2 ** 31 - 1).optional() };
  pages.page(path, fields, async (operator, { before, ...target }) => {
    const { answers, missing } = await askEach(operator, async (service) => ({
      service,
      manifest: await service.operations.getManifest({}),
    }));
    const owner = answers.find(({ manifest }) =>
      manifest.aggregates.some(({ name }) => name === target.aggregate),
    );
    if (!owner && missing[0]) throw new Trouble(503, `The ${missing[0]} service is not answering.`);
    if (!owner) throw new Trouble(404, `No service has aggregates of the type "${target.aggregate}".`);
    const { service, manifest } = owner;
    const { decode } = messagesOf(manifest);
    const decisions = before
      ? (
          await service.operations.readHistory({ ...target, after: Math.max(0, before - 1 - pageSize) })
        ).decisions.filter(({ sequence }) => sequence < before)
      : await latestDecisions(service, target, pageSize);
    const now = await service.operations.getAggregate(target).catch(unless("NOT_FOUND"));
    const first = decisions[0]?.sequence ?? 1;
    const title = `History of ${target.aggregate} ${target.id}`;
    const body = (
      <>
        <Heading title={title}>Its decisions, newest first, with the rejections and no-ops.</Heading>
        {now?.state && (
          <details class="card">
            <summary>
              Its state at version {now.version}
              {now.owner && `, owned by ${now.owner}`}
            </summary>
            <pre>{pretty(decode(now.state))}</pre>
          </details>
        )}
        {now?.timers.map((timer) => (
          <p class="callout waiting">Scheduled: {describeTimer(timer)}</p>
        ))}
        <Table
          wraps
          label="Decisions"
          columns={["No.", "When", "Command", "Outcome", "Flow"]}
          empty="There are none this far back."
        >
          {decisions.toReversed().map((decision) => (
            <Row decision={decision} decode={decode} />
          ))}
        </Table>
        {first > 1 && (
          <p class="pager">
            <a class="button" href={linkTo(path, { ...target, before: first })}>
              Earlier decisions
            </a>
          </p>
        )}
      </>
    );
    return { title, section: "/console/journeys", body };
  });
}
