import type { FastifyInstance } from "fastify";
import type { VNode } from "preact";
import type { Trouble } from "../failures.js";
import { sendPage } from "../http/area.js";
import type { Notice } from "../http/notice.js";
import type { WebOptions } from "../options.js";
import type { Users } from "../users.js";
import { Field, Form } from "../views/form.js";
import { Frame } from "../views/frame.js";
import { operatorWith, tokenCookie } from "./operator.js";

export const signInPath = "/console/sign-in";

export const footer = (
  <>
    <p>The command line can also pause, rewind and rebuild subscriptions.</p>
    <a href="/">Back to the shop</a>
  </>
);

function SignIn({ notice }: { notice?: Notice }): VNode {
  const body = (
    <Form action={signInPath} class="card sign-in" leaves>
      <h1>Sign in</h1>
      <p>The console takes an operator's token, as the command line does.</p>
      <Field label="Token" name="token" type="password" required />
      <button type="submit" class="primary">
        Sign in
      </button>
      <p class="small quiet">
        <code>npm start</code> and <code>npm run mesh</code> print a link that fills it in. To make one
        yourself:
      </p>
      <pre>npm run -s token -- --subject NAME --role operator staff</pre>
    </Form>
  );
  return (
    <Frame
      page={{ title: "Sign in", body }}
      notice={notice}
      name="Console"
      home="/console"
      links={[]}
      footer={footer}
    />
  );
}

export function addSignIn(app: FastifyInstance, users: Users, options: WebOptions): void {
  const scope = { path: "/console" };
  app.get(signInPath, (_request, reply) => sendPage(reply, 200, <SignIn />));

  app.post<{ Body?: { token?: unknown } }>(signInPath, (request, reply) => {
    const token = `${request.body?.token}`.trim();
    return operatorWith(token, users, options).then(
      ({ expiresAt: expires }) =>
        reply.setCookie(tokenCookie, token, { ...scope, expires }).redirect("/console", 303),
      ({ status, message }: Trouble) =>
        sendPage(reply, status, <SignIn notice={{ text: message, failed: true }} />),
    );
  });

  app.post("/console/sign-out", (_request, reply) =>
    reply.clearCookie(tokenCookie, scope).redirect(signInPath, 303),
  );
}
