import path from "node:path";
import { root } from "./run.js";

// npm runs `prepare` when another project installs this one from git, which needs a build,
// and also after every install in a clone, which does not.
if (path.relative(root, process.env.npm_config_local_prefix) !== "") {
  await import("./build.js");
}
