export const AUDIT_ACTIONS = [
  "control.pause",
  "control.shed",
  "control.override",
  "control.lift",
  "control.expire",
  "replay.start",
  "task.cancel",
  "task.drop",
  "action.approve",
  "action.reject",
  "schedule.run",
  "dead_letter.erase",
  "status_link.create",
  "status_link.revoke",
  "queue.define",
  "queue.update",
  "class.update",
  "policy.apply",
  "budget.warn",
  "budget.hold",
  "user.add",
  "user.change_role",
  "user.reset_password",
  "user.remove",
  "token.create",
  "token.revoke",
  "spillway.uninstall",
] as const;

export type AuditAction = (typeof AUDIT_ACTIONS)[number];

export type AuditTargetKind =
  "queue" | "class" | "pool" | "resource" | "task" | "user" | "token" | "policy" | "database";
