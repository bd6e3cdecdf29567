import type { VNode } from "preact";

/** In the colour of its lane. */
export function ContextName({ context }: { context: string }): VNode {
  return <span class={`lane in-${context}`}>{context}</span>;
}

/** Says that a page lacks what these services would have added. */
export function Missing({ contexts }: { contexts: readonly string[] }): VNode {
  return (
    <div role="status">
      {contexts.map((context) => (
        <p class="callout waiting">
          The {context} service is not answering, so its part is missing here. Its work goes on when it is
          back.
        </p>
      ))}
    </div>
  );
}
