import { execFileSync } from "node:child_process";
import { appendFileSync, chmodSync, chownSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { requireProgram } from "../scripts/test-programs.js";
import { startCluster } from "./postgres-cluster";

const ACCESS = `
  local all all trust
  hostssl all by_password 127.0.0.1/32 scram-sha-256
  hostssl all by_certificate 127.0.0.1/32 cert
  hostssl all postgres 127.0.0.1/32 trust`;

/**
 * A server that takes only TLS, with a certificate for 127.0.0.1 from a private authority. `file`
 * gives the path of ca.crt, of other-ca.crt, which signed nothing, or of client.crt and client.key.
 */
export async function startTlsCluster() {
  let folder;
  const file = (name) => path.join(folder, name);

  function certify(name, subject, more = "") {
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 " +
      `-keyout ${name}.key -out ${name}.crt -subj /CN=${subject} ${more}`;
    execFileSync(requireProgram("openssl"), request.trim().split(" "), {
      cwd: folder,
      stdio: "pipe",
    });
  }

  const cluster = await startCluster({
    prepare(data) {
      folder = data;
      const signed = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
      certify("ca", "authority");
      certify("other-ca", "other");
      certify("server", "database", `${signed} -addext subjectAltName=IP:127.0.0.1`);
      certify("client", "by_certificate", signed);
      const { uid, gid } = statSync(data);
      chownSync(file("server.key"), uid, gid);
      chmodSync(file("server.key"), 0o600);
      appendFileSync(file("postgresql.conf"), "ssl = on\nssl_ca_file = 'ca.crt'\n");
      writeFileSync(file("pg_hba.conf"), ACCESS);
    },
  });
  return { ...cluster, file };
}
