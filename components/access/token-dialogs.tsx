import { useState } from "react";
import { request } from "@/components/data/request";
import { useCommand } from "@/components/data/use-command";
import { FormDialog, type FormFields } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { SecretDialog } from "@/components/ui/secret-dialog";
import { type ApiToken, type CreatedToken, takesQueues } from "@/lib/auth/access.contract";
import { type Role, TOKEN_ROLES } from "@/lib/auth/roles.contract";
import type { Wire } from "@/lib/core/wire.contract";
import { ClassesField } from "./classes-field";
import { RoleField } from "./role-field";

export function CreateTokenDialog({ onClose }: { onClose: () => void }) {
  const [role, setRole] = useState<Role>("viewer");
  const [classes, setClasses] = useState<string[]>([]);
  const command = useCommand(({ queues, ...fields }: FormFields) =>
    request<CreatedToken>("POST", "/api/v1/tokens", {
      ...fields,
      queues: queues?.split(/[\s,]+/).filter(Boolean),
      classes: role === "operator" ? classes : [],
    }),
  );
  if (command.data) {
    return (
      <SecretDialog
        title={`Created ${command.data.name}`}
        label="Token"
        secret={command.data.token}
        onClose={onClose}
      >
        Send it in the header “Authorization: Bearer …”.
      </SecretDialog>
    );
  }
  return (
    <FormDialog
      title="Create an API token"
      confirm="Create token"
      command={command}
      onClose={onClose}
      staysOpen
    >
      <TextField
        name="name"
        label="Name"
        hint="The audit log shows this as the actor."
        autoComplete="off"
        maxLength={100}
        required
      />
      <RoleField roles={TOKEN_ROLES} role={role} onChange={setRole} />
      {role === "operator" && <ClassesField chosen={classes} onChange={setClasses} />}
      {takesQueues(role) && (
        <TextField
          name="queues"
          label="Queues (optional)"
          hint="The only queues that it may use, separated by commas. Leave it empty for every queue."
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
        />
      )}
    </FormDialog>
  );
}

export function RevokeTokenDialog({
  token,
  onClose,
}: {
  token: Wire<ApiToken>;
  onClose: () => void;
}) {
  const command = useCommand<unknown, FormFields>(() =>
    request("DELETE", `/api/v1/tokens/${token.id}`),
  );
  return (
    <FormDialog
      danger
      title={
        <>
          Revoke <bdi>{token.name}</bdi>
        </>
      }
      confirm="Revoke token"
      command={command}
      onClose={onClose}
    >
      <p className="-mt-3 text-muted">
        Whatever uses this token is refused from its next request on. This cannot be undone.
      </p>
    </FormDialog>
  );
}
