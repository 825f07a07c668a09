import { ALERT_ACTIONS } from "@/lib/alerts/audit-actions.contract";
import { ACCESS_ACTIONS } from "@/lib/auth/audit-actions.contract";
import { DEAD_LETTER_ACTIONS } from "@/lib/dead-letters/audit-actions.contract";

/** Every action that is audited, and what pages call it. */
export const AUDIT_LABELS = {
  "control.pause": "Pause",
  "control.shed": "Shed",
  "control.override": "Override limit",
  "control.lift": "Lift",
  "control.expire": "Control expired",
  "cap.release": "Release places",
  ...DEAD_LETTER_ACTIONS,
  ...ALERT_ACTIONS,
  "task.cancel": "Cancel task",
  "task.drop": "Drop tasks",
  "payload.view": "View payload",
  "action.approve": "Approve",
  "action.reject": "Reject",
  "schedule.run": "Run schedule",
  "status_link.create": "Create status link",
  "status_link.revoke": "Revoke status links",
  "queue.define": "Define queue",
  "queue.update": "Queue settings",
  "class.update": "Class settings",
  "policy.apply": "Apply policy",
  "region.remove": "Remove region",
  "price.set": "Set price",
  "price.remove": "Remove price",
  "plan.save": "Save capacity plan",
  "plan.remove": "Remove capacity plan",
  "load.run": "Load test",
  "budget.warn": "Budget warning",
  "budget.hold": "Budget spent",
  ...ACCESS_ACTIONS,
  "spillway.uninstall": "Uninstall",
};

export type AuditAction = keyof typeof AUDIT_LABELS;

export const AUDIT_ACTIONS = Object.keys(AUDIT_LABELS) as AuditAction[];

export type AuditTargetKind =
  | "queue"
  | "class"
  | "pool"
  | "resource"
  | "task"
  | "user"
  | "token"
  | "policy"
  | "database"
  | "region"
  | "model"
  | "plan"
  | "alert_rule"
  | "destination";
