import { Plus } from "lucide-react";
import { useState } from "react";
import { useLive } from "@/components/data/use-live";
import { Button } from "@/components/ui/button";
import { useOpenDialog } from "@/components/ui/dialog-host";
import { Loaded } from "@/components/ui/loaded";
import { Section } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Time } from "@/components/ui/time";
import type { User } from "@/lib/auth/access.contract";
import type { List } from "@/lib/core/wire.contract";
import { AddUserDialog, ChangeRoleDialog, RemoveUserDialog } from "./user-dialogs";

export function UserSection() {
  const [after, goTo] = useState<string | null>(null);
  const live = useLive<List<User>>("/v1/users", { after, limit: 500 });
  const openDialog = useOpenDialog();
  const add = (
    <Button onClick={() => openDialog((close) => <AddUserDialog onClose={close} />)}>
      <Plus aria-hidden /> Add user
    </Button>
  );
  return (
    <Section title="Users" aside={add}>
      <Loaded live={live}>
        {({ items, next }) => (
          <>
            <div className="card">
              <table aria-label="Users" className="rows">
                <thead>
                  <tr>
                    <th>Email</th>
                    <th className="w-32">Role</th>
                    <th className="w-52">Added</th>
                    <th className="w-52">
                      <span className="sr-only">Actions</span>
                    </th>
                  </tr>
                </thead>
                <tbody>
                  {items
                    .toSorted((one, other) => one.email.localeCompare(other.email))
                    .map((user) => (
                      <tr key={user.id}>
                        <td className="col-span-full font-medium wrap-anywhere">
                          <bdi>{user.email}</bdi>
                        </td>
                        <td data-label="Role">{user.role}</td>
                        <td data-label="Added" className="text-muted">
                          <Time at={user.createdAt} />
                        </td>
                        <td className="col-span-full">
                          <div className="flex gap-1.5 md:justify-end">
                            <Button
                              small
                              aria-label={`Change role: ${user.email}`}
                              onClick={() =>
                                openDialog((close) => (
                                  <ChangeRoleDialog user={user} onClose={close} />
                                ))
                              }
                            >
                              Change role
                            </Button>
                            <Button
                              small
                              aria-label={`Remove: ${user.email}`}
                              onClick={() =>
                                openDialog((close) => (
                                  <RemoveUserDialog user={user} onClose={close} />
                                ))
                              }
                            >
                              Remove
                            </Button>
                          </div>
                        </td>
                      </tr>
                    ))}
                </tbody>
              </table>
            </div>
            <Pager after={after} next={next} goTo={goTo} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
