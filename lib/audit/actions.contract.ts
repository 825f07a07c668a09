export const AUDIT_ACTIONS = [
  "control.pause",
  "control.shed",
  "control.lift",
  "control.expire",
  "replay.start",
  "task.cancel",
  "action.approve",
  "action.reject",
  "schedule.run",
  "dead_letter.erase",
  "status_link.create",
  "status_link.revoke",
  "queue.define",
  "queue.update",
  "class.update",
  "user.add",
  "user.change_role",
  "user.reset_password",
  "user.remove",
  "token.create",
  "token.revoke",
  "spillway.uninstall",
] as const;

export type AuditAction = (typeof AUDIT_ACTIONS)[number];

export type AuditTargetKind = "queue" | "class" | "task" | "user" | "token" | "database";
