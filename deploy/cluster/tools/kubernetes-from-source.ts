import { readFile } from "node:fs/promises";
import { inGoModule } from "../../local/tools/go-module.js";

const commands = [
  "kube-apiserver",
  "kube-controller-manager",
  "kube-proxy",
  "kube-scheduler",
  "kubectl",
  "kubelet",
];

/** Builds the programs of a Kubernetes release, such as "1.34.3", into `folder`. */
export function buildKubernetes(version: string, folder: string): Promise<void> {
  return inGoModule("Kubernetes", folder, async (go) => {
    // Kubernetes points its own modules at folders that its download lacks. Each is also published, as v0.
    const [major, minor, patch] = version.split(".");
    const goMod = await go("list", "-m", "-f", "{{.GoMod}}", `k8s.io/kubernetes@v${version}`);
    const staged = (await readFile(goMod, "utf8")).matchAll(/(\S+) => \.\/staging/g);
    const replacements = [...staged].map(([, name]) => `-replace=${name}=${name}@v0.${minor}.${patch}`);
    await go("mod", "edit", ...replacements, `-require=k8s.io/kubernetes@v${version}`);

    const stamps = Object.entries({ gitVersion: `v${version}`, gitMajor: major, gitMinor: minor })
      .map(([name, value]) => `-X k8s.io/component-base/version.${name}=${value}`)
      .join(" ");
    // With no debug data, both compiling and linking are quicker.
    const flags = ["-mod=mod", "-buildvcs=false", "-gcflags=all=-dwarf=false", "-ldflags", `-s -w ${stamps}`];
    const packages = commands.map((command) => `k8s.io/kubernetes/cmd/${command}`);
    await go("build", ...flags, "-o", `${folder}/`, ...packages);
  });
}
