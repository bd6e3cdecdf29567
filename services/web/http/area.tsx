import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { VNode } from "preact";
import { render } from "preact-render-to-string";
import type { Logger } from "sagamesh/host";
import type { z } from "zod";
import { notFound, type Trouble, troubleOf } from "../failures.js";
import type { Page } from "../views/frame.js";
import { troublePage } from "../views/trouble.js";
import { fieldsOf, uuid } from "./fields.js";
import { leaveNotice, type Notice, takeNotice } from "./notice.js";

/** Where to go after an action, which is by default the page that it came from, and what to say there. */
export interface Outcome extends Partial<Notice> {
  readonly to?: string;
}

type Fields<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

/** The pages and actions for one kind of visitor. */
export interface Area<Visitor> {
  /** Answers GET. The fields are those of the path and the query. */
  page<Shape extends z.ZodRawShape>(
    path: string,
    fields: Shape,
    show: (visitor: Visitor, fields: Fields<Shape>) => Promise<Page>,
  ): void;
  /** Answers a `Form`. Its request id is the same however often that form is sent. */
  action<Shape extends z.ZodRawShape>(
    path: string,
    fields: Shape,
    act: (visitor: Visitor, fields: Fields<Shape>, requestId: string) => Promise<Outcome>,
  ): void;
  /** Answers every address that nothing else does. */
  otherwise(): void;
}

interface AreaOptions<Visitor> {
  readonly home: string;
  readonly isOperator: boolean;
  readonly logger: Logger;
  /** Gives nothing if it has turned the request away. */
  identify(request: FastifyRequest, reply: FastifyReply): Promise<Visitor | undefined>;
  frame(page: Page, visitor: Visitor, notice: Notice | undefined): VNode | Promise<VNode>;
}

export function sendPage(reply: FastifyReply, status: number, document: VNode): FastifyReply {
  return reply
    .code(status)
    .type("text/html; charset=utf-8")
    .header("cache-control", "no-store")
    .send(`<!doctype html>${render(document)}`);
}

/** The page that a form was on. It is always a path on this server. */
function referrerOf({ headers: { referer = "" } }: FastifyRequest): string | undefined {
  if (!URL.canParse(referer)) return undefined;
  const { pathname, search } = new URL(referer);
  return `/${pathname.replace(/^[/\\]+/, "")}${search}`;
}

export function area<Visitor>(app: FastifyInstance, options: AreaOptions<Visitor>): Area<Visitor> {
  const { home, isOperator, logger, identify, frame } = options;

  function explain(error: unknown, { routeOptions }: FastifyRequest): Trouble {
    const trouble = troubleOf(error, isOperator);
    const fields = { route: routeOptions.url, error: `${error}` };
    if (trouble.status === 500)
      logger.error({ ...fields, stack: (error as Error).stack }, "a request failed");
    else if (trouble.status === 503) logger.warn(fields, "a service is not answering");
    return trouble;
  }

  const showing =
    (show: (visitor: Visitor, given: object) => Promise<Page>) =>
    async (request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> => {
      const visitor = await identify(request, reply);
      if (!visitor) return reply;
      const given = { ...(request.query as object), ...(request.params as object) };
      const page = await show(visitor, given).catch((error) => troublePage(explain(error, request), home));
      return sendPage(reply, page.status ?? 200, await frame(page, visitor, takeNotice(request, reply)));
    };

  return {
    page: (path, fields, show) =>
      void app.get(
        path,
        showing(async (visitor, given) => show(visitor, fieldsOf(fields, given))),
      ),

    action(path, fields, act): void {
      app.post(path, async (request, reply) => {
        const visitor = await identify(request, reply);
        if (!visitor) return reply;
        const given = { ...(request.body as object), ...(request.params as object) };
        const attempt = async (): Promise<Outcome> =>
          act(visitor, fieldsOf(fields, given), fieldsOf({ request: uuid }, given).request);
        const { to, text, failed } = await attempt().catch((error): Outcome => {
          const { status, message } = explain(error, request);
          const advice =
            status === 503
              ? " Nothing is lost: see whether your change arrived, or try again in a moment."
              : "";
          return { text: message + advice, failed: true };
        });
        if (text) leaveNotice(reply, { text, failed });
        return reply.redirect(to ?? referrerOf(request) ?? home, 303);
      });
    },

    otherwise: () => void app.setNotFoundHandler(showing(() => Promise.reject(notFound))),
  };
}
