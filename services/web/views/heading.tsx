import type { ComponentChildren, VNode } from "preact";

export function Heading({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="heading">
      <h1>{title}</h1>
      {children && <p>{children}</p>}
    </div>
  );
}

/** A title beside a status, whose changes a screen reader announces. */
export function StatusHeading({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="heading with-status">
      <h1>{title}</h1>
      <span id="status" role="status">
        {children}
      </span>
    </div>
  );
}
