// Installs the programs that the tests drive, or stops with the command that does.
import { execSync, spawnSync } from "node:child_process";

/** For each Debian package, a shell test of whether its program is there. */
const PACKAGES = {
  chromium: '[ -n "$CHROMIUM" ] || command -v chromium || command -v chromium-browser || command -v google-chrome',
  postgresql: "command -v initdb || ls /usr/lib/postgresql/*/bin/initdb",
  procps: "command -v ps",
  prometheus: "command -v promtool",
  "prometheus-alertmanager": "command -v prometheus-alertmanager",
  "nginx-light": "ls /usr/sbin/nginx",
  "syslog-ng-core": "ls /usr/sbin/syslog-ng",
  "syslog-ng-mod-http": "/usr/sbin/syslog-ng --module-registry | grep -w http",
};

const holds = (test) => spawnSync("sh", ["-c", test]).status === 0;
const missing = Object.keys(PACKAGES).filter((name) => !holds(PACKAGES[name]));

if (missing.length > 0) {
  const isRoot = process.getuid() === 0;
  const sudo = isRoot ? "" : "sudo ";
  const apt = `${sudo}env DEBIAN_FRONTEND=noninteractive apt-get -qq`;
  const command = `${apt} update && ${apt} install --no-install-recommends ${missing.join(" ")}`;
  if (!holds("command -v apt-get") || !(isRoot || holds("sudo -n true"))) {
    console.error(`The tests need programs that are missing. On Debian or Ubuntu, run:\n\n  ${command}\n`);
    process.exit(1);
  }
  console.error(`Installing ${missing.join(", ")}…`);
  execSync(command, { stdio: ["ignore", "ignore", "inherit"] });
  // Debian starts these on every address, and the tests start their own.
  for (const name of missing.filter((each) => /^(nginx|prometheus)/.test(each))) {
    holds(`${sudo}systemctl disable --now ${name.replace("-light", "")}`);
  }
}
