import { useState } from "react";
import { SelectField } from "@/components/ui/field";
import type { Role } from "@/lib/auth/roles.contract";

const POWERS: Record<Role, string> = {
  viewer: "Reads the console, but no payloads or error text.",
  operator: "Also reads payloads, and pauses, sheds, cancels and replays.",
  admin: "Also sets policy, and manages users and tokens.",
  producer: "Creates and revokes status links, and reads nothing.",
  worker: "Has no access to the console or its API.",
};

export function RoleField({
  roles,
  initial = "viewer",
}: {
  roles: readonly Role[];
  initial?: Role;
}) {
  const [role, setRole] = useState(initial);
  return (
    <SelectField
      name="role"
      label="Role"
      hint={POWERS[role]}
      value={role}
      onChange={(event) => setRole(event.target.value as Role)}
    >
      {roles.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </SelectField>
  );
}
