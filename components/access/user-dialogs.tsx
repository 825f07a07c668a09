import { request } from "@/components/data/request";
import { useCommand } from "@/components/data/use-command";
import { FormDialog, type FormFields } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { SecretDialog } from "@/components/ui/secret-dialog";
import type { CreatedUser, User } from "@/lib/auth/access.contract";
import { USER_ROLES } from "@/lib/auth/roles.contract";
import type { Wire } from "@/lib/core/wire.contract";
import { RoleField } from "./role-field";

interface Props {
  user: Wire<User>;
  onClose: () => void;
}

export function AddUserDialog({ onClose }: Pick<Props, "onClose">) {
  const command = useCommand((fields: FormFields) =>
    request<CreatedUser>("POST", "/api/v1/users", fields),
  );
  if (command.data?.password) {
    return (
      <SecretDialog
        title={`Added ${command.data.email}`}
        label="Password"
        secret={command.data.password}
        onClose={onClose}
      >
        This is their password.
      </SecretDialog>
    );
  }
  return (
    <FormDialog title="Add a user" confirm="Add user" command={command} onClose={onClose} staysOpen>
      <TextField
        name="email"
        label="Email"
        hint="Spillway generates a password and shows it to you once."
        inputMode="email"
        autoComplete="off"
        required
      />
      <RoleField roles={USER_ROLES} />
    </FormDialog>
  );
}

export function ChangeRoleDialog({ user, onClose }: Props) {
  const command = useCommand((fields: FormFields) =>
    request("PATCH", `/api/v1/users/${user.id}`, fields),
  );
  return (
    <FormDialog
      title={
        <>
          Change the role of <bdi>{user.email}</bdi>
        </>
      }
      confirm="Change role"
      command={command}
      onClose={onClose}
    >
      <RoleField roles={USER_ROLES} initial={user.role} />
    </FormDialog>
  );
}

export function RemoveUserDialog({ user, onClose }: Props) {
  const command = useCommand<unknown, FormFields>(() =>
    request("DELETE", `/api/v1/users/${user.id}`),
  );
  return (
    <FormDialog
      danger
      title={
        <>
          Remove <bdi>{user.email}</bdi>
        </>
      }
      confirm="Remove user"
      command={command}
      onClose={onClose}
    >
      <p className="-mt-3 text-muted">
        They are signed out at once. Their controls, their audit entries and any tokens they created
        stay.
      </p>
    </FormDialog>
  );
}
