import { query } from "@/lib/auth/operation";
import { nothing } from "@/lib/core/fields.contract";
import { versionedPolicy } from "./document.contract";
import { readDocument } from "./read-document";

export const getPolicyDocument = query({
  permission: "read",
  input: nothing,
  output: versionedPolicy,
  run: ({ db }) => readDocument(db),
});
