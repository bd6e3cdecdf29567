import type { VNode } from "preact";
import { linkTo } from "../http/fields.js";

interface TableProps {
  readonly label: string;
  readonly columns: readonly string[];
  /** What to say when there are no rows. */
  readonly empty?: string;
  /** Its cells speak for themselves, so on a phone each row may wrap, with no headings. */
  readonly wraps?: boolean;
  readonly children: readonly VNode[];
}

/** A table that scrolls sideways, by keyboard too, where the screen is narrow. */
export function Table({ label, columns, empty, wraps, children }: TableProps): VNode {
  if (children.length === 0) return <p class="card quiet">{empty}</p>;
  return (
    <section class={wraps ? "table wraps" : "table"} aria-label={label} tabindex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th scope="col">{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}

interface PagerProps {
  readonly path: string;
  readonly query: Record<string, string | number | undefined> & { cursor: string };
  readonly next: string;
}

export function Pager({ path, query, next }: PagerProps): VNode | null {
  if (!query.cursor && !next) return null;
  return (
    <nav class="pager" aria-label="Pages">
      {query.cursor && (
        <a class="button" href={linkTo(path, { ...query, cursor: "" })}>
          First page
        </a>
      )}
      {next && (
        <a class="button" rel="next" href={linkTo(path, { ...query, cursor: next })}>
          Next page
        </a>
      )}
    </nav>
  );
}

interface TabsProps {
  readonly label: string;
  readonly tabs: readonly { href: string; text: string; current: boolean }[];
}

export function Tabs({ label, tabs }: TabsProps): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ href, text, current }) => (
        <a href={href} aria-current={current ? "true" : undefined}>
          {text}
        </a>
      ))}
    </nav>
  );
}
