import type { Trouble } from "../failures.js";
import type { Page } from "./frame.js";

const titles: Record<number, string> = {
  400: "That link is not right",
  404: "Not found",
  503: "Back in a moment",
};

/** Stands in for a page that cannot be shown. During an outage it keeps trying. */
export function troublePage({ status, message }: Trouble, home: string): Page {
  const title = titles[status] ?? "That did not work";
  const isOutage = status === 503;
  return {
    title,
    status,
    refreshMs: isOutage ? 1000 : undefined,
    body: (
      <div class="empty">
        <img
          src={`/assets/pictures/${isOutage ? "kettle" : "compass"}.svg`}
          alt=""
          width="200"
          height="150"
        />
        <h1>{title}</h1>
        <p id="trouble">{message}</p>
        {isOutage ? (
          <p>Baskets and orders are stored safely, and this page comes back by itself.</p>
        ) : (
          <a class="button" href={home}>
            Back to the start
          </a>
        )}
      </div>
    ),
  };
}
