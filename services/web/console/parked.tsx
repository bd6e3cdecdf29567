import type { VNode } from "preact";
import { type ParkedItem, parkedItemOf, readParked } from "sagamesh/operations";
import type { Area } from "../http/area.js";
import { linkTo, optionalText } from "../http/fields.js";
import { Missing } from "../views/contexts.js";
import { Field, Form } from "../views/form.js";
import { Heading } from "../views/heading.js";
import { Table, Tabs } from "../views/lists.js";
import { elementId, When } from "../views/values.js";
import { FlowLink } from "./flow-link.js";
import { askEach, type Operator } from "./operator.js";

const path = "/console/parked";
/** For each service. */
const mostShown = 100;

export const filterFields = { subscription: optionalText, key: optionalText, error: optionalText };

function Row({
  id,
  subscription,
  key,
  error,
  attempts,
  parkedAt,
  retryAt,
  flowId,
  skipNote,
}: ParkedItem): VNode {
  return (
    <tr id={elementId(id)}>
      <td>
        <label class="tick">
          <input type="checkbox" name="ids" value={id} /> {id}
        </label>
      </td>
      <td>
        <code>{subscription}</code>
        <p class="small quiet">{key}</p>
      </td>
      <td class="prose">
        {error || <span class="quiet">Waits behind other parked work</span>}
        {skipNote && <p class="small quiet">Skipped by {skipNote}</p>}
      </td>
      <td>
        <When time={Date.parse(parkedAt)} />
        {retryAt && (
          <p class="small quiet">
            tried {attempts}×, next <When time={Date.parse(retryAt)} />
          </p>
        )}
      </td>
      <td>
        <FlowLink id={flowId} />
      </td>
    </tr>
  );
}

function Actions({ skipped, isFiltered }: { skipped: boolean; isFiltered: boolean }): VNode {
  return (
    <div class="card bulk">
      <fieldset>
        <legend>Act on</legend>
        <label class="tick">
          <input type="radio" name="scope" value="ticked" checked /> the ticked work
        </label>
        <label class="tick">
          <input type="radio" name="scope" value="all" />{" "}
          {isFiltered ? "all that fits the filter" : "all of it"}
        </label>
      </fieldset>
      {skipped ? (
        <button type="submit" class="primary" formaction={`${path}/unskip`}>
          Park again
        </button>
      ) : (
        <>
          <div class="row">
            <Field label="Reason for skipping" name="reason" maxLength={1000} />
            <button type="submit" formaction={`${path}/skip`}>
              Skip
            </button>
          </div>
          <button type="submit" class="primary">
            Retry now
          </button>
        </>
      )}
    </div>
  );
}

export function addParked(pages: Area<Operator>): void {
  pages.page(
    path,
    { ...filterFields, skipped: optionalText },
    async (operator, { skipped: tab, ...filter }) => {
      const skipped = tab !== "";
      const isFiltered = Object.values(filter).some(Boolean);
      const { answers, missing } = await askEach(operator, async (service) =>
        (await readParked({ service, filter }, { skipped, most: mostShown + 1 })).map((each) =>
          parkedItemOf(service.context, each),
        ),
      );
      const items = answers.flatMap((each) => each.slice(0, mostShown));
      const tabs = [
        { href: linkTo(path, filter), text: "Parked", current: !skipped },
        { href: linkTo(path, { ...filter, skipped: "yes" }), text: "Skipped", current: skipped },
      ];
      const body = (
        <>
          <Heading title="Parked work">
            Work that keeps failing is set aside and retried ever less often. It holds up only its own
            aggregate. Skip it only if you have done its job by hand.
          </Heading>
          <Missing contexts={missing} />
          <div class="filters">
            <Tabs label="Lists" tabs={tabs} />
            <form action={path} class="row">
              <input type="hidden" name="skipped" value={tab} />
              <Field label="Subscription" name="subscription" value={filter.subscription} />
              <Field label="Key holds" name="key" value={filter.key} />
              <Field label="Error holds" name="error" value={filter.error} />
              <button type="submit">Filter</button>
            </form>
          </div>
          <Form action={`${path}/retry`} class="stack" values={filter}>
            <Table
              wraps
              label="Work"
              columns={["Id", "Subscription and key", "Error", "Parked", "Flow"]}
              empty={`Nothing ${isFiltered ? "that fits " : ""}is ${skipped ? "skipped" : "parked"}.`}
            >
              {items.map((item) => (
                <Row {...item} />
              ))}
            </Table>
            {answers.some(({ length }) => length > mostShown) && (
              <p class="quiet">There is more: these are the oldest {mostShown} of each service.</p>
            )}
            {items.length > 0 && <Actions skipped={skipped} isFiltered={isFiltered} />}
          </Form>
        </>
      );
      return { title: "Parked work", section: path, body, refreshMs: 3000 };
    },
  );
}
