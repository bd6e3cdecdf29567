import type { VNode } from "preact";
import { linkTo } from "../http/fields.js";
import { shortId } from "../views/values.js";

export function FlowLink({ id }: { id: string }): VNode | null {
  return id ? <a href={linkTo("/console/journey", { id })}>{shortId(id)}</a> : null;
}
