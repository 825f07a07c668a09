import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { requireProgram } from "../../scripts/test-programs.js";

export function requireNginxPrograms() {
  return { nginx: requireProgram("nginx"), openssl: requireProgram("openssl") };
}

/** Runs examples/nginx.conf, changed only in its ports and in where the certificate is. */
export function startNginx({ programs, port, spillwayPort }) {
  const folder = mkdtempSync(path.join(tmpdir(), "spillway-nginx-"));
  const selfSigned =
    "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -days 1 " +
    "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1";
  execFileSync(programs.openssl, selfSigned.split(" "), { cwd: folder, stdio: "pipe" });

  const example = readFileSync("examples/nginx.conf", "utf8")
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replace("127.0.0.1:3000;", `127.0.0.1:${spillwayPort};`)
    .replaceAll("/etc/ssl/spillway", folder);
  const temporaryPaths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${folder}/${kind};`,
  );
  writeFileSync(
    path.join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
    http {
      log_format paths '$request_uri'; access_log access.log paths;
      ${temporaryPaths.join(" ")}
      ${example}
    }`,
  );

  const nginx = spawn(programs.nginx, ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], {
    stdio: "inherit",
    env: {},
  });
  const exited = once(nginx, "exit");
  return {
    certificate: path.join(folder, "certificate.pem"),
    requestedPaths: () => readFileSync(path.join(folder, "access.log"), "utf8").trim().split("\n"),
    async stop() {
      nginx.kill();
      await exited;
      rmSync(folder, { recursive: true });
    },
  };
}
