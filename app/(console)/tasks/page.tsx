import { TaskListPage } from "@/components/tasks/task-list-page";

export const metadata = { title: "Tasks" };

export default function Page() {
  return <TaskListPage />;
}
