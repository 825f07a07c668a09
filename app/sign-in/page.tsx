import { SignInPage } from "@/components/sign-in/sign-in-page";

export const metadata = { title: "Sign in" };

export default function Page() {
  return <SignInPage />;
}
