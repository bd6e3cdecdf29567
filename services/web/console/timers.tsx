import { shortName } from "sagamesh/operations";
import type { Area } from "../http/area.js";
import { linkTo } from "../http/fields.js";
import { ContextName, Missing } from "../views/contexts.js";
import { Heading } from "../views/heading.js";
import { Table } from "../views/lists.js";
import { When } from "../views/values.js";
import { askEach, type Operator } from "./operator.js";

export function addTimers(pages: Area<Operator>): void {
  const path = "/console/timers";
  pages.page(path, {}, async (operator) => {
    const { answers, missing } = await askEach(operator, async ({ context, operations }) =>
      (await operations.listTimers({})).timers.map((timer) => ({ ...timer, context })),
    );
    const timers = answers.flat().sort((one, other) => one.dueAt - other.dueAt);
    const body = (
      <>
        <Heading title="Timers">
          Commands that wait for their time, such as deadlines and deliveries: each service's next 200.
        </Heading>
        <Missing contexts={missing} />
        <Table
          wraps
          label="Timers"
          columns={["Due", "Service", "Command", "For", "Timer", "Repeats"]}
          empty="No timer is set."
        >
          {timers.map(({ dueAt, context, commandType, target, key, cron }) => (
            <tr>
              <td>
                <When time={dueAt} />
              </td>
              <td>
                <ContextName context={context} />
              </td>
              <td>
                <code>{shortName(commandType)}</code>
              </td>
              <td>
                <a href={linkTo("/console/history", { aggregate: target?.aggregate, id: target?.id })}>
                  {target?.aggregate} {target?.id}
                </a>
              </td>
              <td>{key}</td>
              <td>{cron ? <code>{cron}</code> : "once"}</td>
            </tr>
          ))}
        </Table>
      </>
    );
    return { title: "Timers", section: path, body, refreshMs: 3000 };
  });
}
