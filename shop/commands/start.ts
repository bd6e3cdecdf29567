import type { Command } from "commander";
import { developmentSecret, examples, report, withData } from "sagamesh/cli";
import { portsFrom, webPortFrom } from "../contexts.js";
import { describeUrls, nextSteps } from "./announcement.js";
import { interrupted } from "./interrupted.js";
import { withPort } from "./options.js";

export function addStart(program: Command): void {
  withPort(withData(program.command("start")))
    .description("run the whole shop in this process, with nothing but Node, until Ctrl-C")
    .addHelpText("after", examples(["start", "start --port 6000 --data second-shop"]))
    .action(async (options: { data: string; port: number; json?: boolean }) => {
      const { data, port } = options;
      const stopping = interrupted();
      const { startEmbeddedShop } = await import("../embedded.js");
      const { startEmbeddedWeb } = await import("../embedded-web.js");
      const secret = developmentSecret(data);
      const { urls, stop } = await startEmbeddedShop({ folder: data, secret, ports: portsFrom(port) });
      try {
        const web = await startEmbeddedWeb({ urls, secret, port: webPortFrom(port) });
        await Promise.race([web.stocked, stopping]);
        const lines = [
          `The shop is running, with its data in ${data}:`,
          ...describeUrls(urls),
          ...(await nextSteps(web.url, secret)),
        ];
        report(options, { lines, json: { urls, web: web.url } });
        await stopping;
        await web.stop();
      } finally {
        await stop();
      }
    });
}
