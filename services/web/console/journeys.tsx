import { Trouble } from "../failures.js";
import type { Area } from "../http/area.js";
import { uuid } from "../http/fields.js";
import { Lanes, refreshMsOf } from "../journey/lanes.js";
import { readJourneys } from "../journey/read.js";
import type { WebOptions } from "../options.js";
import { ContextName, Missing } from "../views/contexts.js";
import { Choice, Field } from "../views/form.js";
import { Heading } from "../views/heading.js";
import { Table } from "../views/lists.js";
import { shortId, When } from "../views/values.js";
import { FlowLink } from "./flow-link.js";
import { askEach, type Operator } from "./operator.js";

const section = "/console/journeys";

export function addJourneys(pages: Area<Operator>, options: WebOptions): void {
  pages.page(section, {}, async (operator) => {
    const { answers, missing } = await askEach(operator, async ({ context, operations }) => {
      const [{ aggregates }, { flows }] = await Promise.all([
        operations.getManifest({}),
        operations.listUnfinished({}),
      ]);
      return {
        types: aggregates.map(({ name }) => [name, name] as const),
        flows: flows.map((flow) => ({ ...flow, context })),
      };
    });
    const flows = answers.flatMap((each) => each.flows).sort((one, other) => one.since - other.since);
    const body = (
      <>
        <Heading title="Journeys">
          A journey is all that followed from one command. A history is all that one aggregate decided.
        </Heading>
        <Missing contexts={missing} />
        <div class="halves">
          <form action="/console/journey" class="card row">
            <Field label="Flow id" name="id" required />
            <button type="submit">Show the journey</button>
          </form>
          <form action="/console/history" class="card row">
            <Choice label="Aggregate" name="aggregate" options={answers.flatMap(({ types }) => types)} />
            <Field label="Its id" name="id" required />
            <button type="submit">Show the history</button>
          </form>
        </div>
        <h2>Unfinished flows, oldest first</h2>
        <Table
          wraps
          label="Unfinished flows"
          columns={["Flow", "Since", "Service", "Aggregate", "Waits for"]}
          empty="Every flow has finished."
        >
          {flows.map(({ flowId, since, context, key, reason, waitsFor }) => (
            <tr>
              <td>
                <FlowLink id={flowId} />
              </td>
              <td>
                <When time={since} />
              </td>
              <td>
                <ContextName context={context} />
              </td>
              <td>
                <code>{key}</code>
              </td>
              <td>
                {reason}: <code>{waitsFor}</code>
              </td>
            </tr>
          ))}
        </Table>
      </>
    );
    return { title: "Journeys", section, body, refreshMs: 5000 };
  });

  pages.page("/console/journey", { id: uuid }, async ({ user }, { id }) => {
    const read = await readJourneys(user, [id]);
    if (
      read.missing.length === 0 &&
      read.journeys.every(({ hops, pending }) => hops.length + pending.length === 0)
    )
      throw new Trouble(404, `No service knows flow ${id} in this tenant.`);
    const title = `Flow ${shortId(id)}`;
    const body = (
      <>
        <Heading title={title}>
          <code>{id}</code>
        </Heading>
        <Missing contexts={read.missing} />
        <Lanes {...read} reader={{ isOperator: true, stocks: new Map() }} options={options} />
      </>
    );
    return { title, section, body, refreshMs: refreshMsOf(read, true) };
  });
}
