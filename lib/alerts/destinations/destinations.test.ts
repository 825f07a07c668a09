import { expect, it, onTestFinished } from "vitest";
import { listAudit } from "@/lib/audit/list-audit";
import { alertingWorld } from "@/test/alerting";
import { startMailReceiver } from "@/test/receivers";
import { listDeliveries } from "../delivery/list-deliveries";
import { addDestination } from "./add-destination";
import { listDestinations } from "./list-destinations";
import { removeDestination } from "./remove-destination";
import { testDestination } from "./test-destination";

it("tests each kind once, refuses bad ones, and never shows a secret again", async () => {
  const world = await alertingWorld();
  const hook = await world.webhook();
  const mail = await startMailReceiver();
  onTestFinished(mail.close);
  const add = (name, channel) => world.run(addDestination, { name, channel });
  const others = [
    await add("chat", { kind: "slack", url: hook.url }),
    await add("mail", mail.channel),
  ];
  hook.answer = ({ body }) => ({ status: body.blocks ? 404 : 200 });

  for (const { id } of [hook, ...others]) {
    await world.run(testDestination, { id });
  }
  await world.deliver();
  const deliveries = await world.run(listDeliveries);
  expect(deliveries.items.map(({ state }) => state)).toEqual(["delivered", "failed", "delivered"]);
  expect(mail.mails).toMatchObject([{ subject: "Test: Spillway can reach you here" }]);

  for (const [name, channel, field] of [
    ["chat", { kind: "slack", url: hook.url }, "name"],
    ["new", { kind: "webhook", url: "ftp://example.com" }, "channel.url"],
    ["new", { kind: "pigeon" }, "channel.kind"],
    ["new", { ...mail.channel, to: ["a@example.com\r\nBcc: b@example.com"] }, "channel.to.0"],
    ["new", { ...mail.channel, user: undefined }, "channel.password"],
  ]) {
    await expect(add(name, channel)).rejects.toMatchObject({ errors: [{ field }] });
  }

  const removed = await world.run(removeDestination, { id: hook.id });
  const shown = [
    others,
    deliveries,
    removed,
    await world.run(listDestinations),
    await world.run(listAudit),
  ];
  for (const secret of [hook.secret, new URL(hook.url).pathname, mail.channel.password]) {
    expect(JSON.stringify(shown)).not.toContain(secret);
  }
  expect(await world.database.delivery.count()).toBe(2);
});
