import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "./support/fixtures";
import { signIn } from "./support/site";

const AWKWARD = `שגיאה בספק المزوّد لا يستجيب ${"unbroken".repeat(30)}`;

const VIEWS = [
  { colorScheme: "light", viewport: { width: 1440, height: 900 } },
  { colorScheme: "dark", viewport: { width: 390, height: 844 } },
];

for (const view of VIEWS) {
  test.describe(`in Tokyo, ${view.colorScheme}, ${view.viewport.width} px wide`, () => {
    test.use({ ...view, timezoneId: "Asia/Tokyo" });

    test("every page fits, passes axe, labels its times and logs no error", async ({
      page,
      ownSite: site,
      consoleErrors,
    }) => {
      async function check(name) {
        await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
        await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
        const { violations } = await new AxeBuilder({ page }).analyze();
        const faults = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
        expect.soft(faults, name).toEqual([]);
        const width = await page.locator("html").evaluate((root) => root.scrollWidth);
        expect.soft(width, name).toBeLessThanOrEqual(view.viewport.width);
        for (const time of await page.locator("time").allTextContents()) {
          expect.soft(time, name).toMatch(/GMT\+9$/);
        }
      }

      const queue = await site.queue({}, `catalogue/${"long-name-".repeat(8)}`);
      const id = await site.deadLetter(queue, { text: AWKWARD }, { message: AWKWARD });
      await site.boss.send(queue, {});
      await site.api("POST", "/controls", { kind: "pause", target: { queue }, reason: AWKWARD });
      const { path: statusPath } = await site.api("POST", `/tasks/${id}/status-links`);

      await page.goto(`${site.url}/sign-in`);
      await check("sign-in");
      await signIn(page, site.url, site.admin);
      const paths = [statusPath, "/tasks", "/dead-letters", "/audit", "/users", `/tasks/${id}`];
      for (const path of paths) {
        await page.goto(site.url + path);
        await check(path);
      }

      const { acceptedAt } = await site.api("GET", `/tasks/${id}`);
      const inTokyo = new Date(Date.parse(acceptedAt) + 9 * 3_600_000).toISOString().slice(11, 19);
      await expect(page.locator("time").first()).toContainText(inTokyo);

      for (const path of ["/classes/operational?window=30d", `/queues/${queue}`, "/"]) {
        await page.goto(site.url + path);
        await expect(page.getByText("times in GMT+9")).toBeVisible();
        await expect(page.locator(".recharts-surface")).toHaveCount(6);
        await check(path);
      }
      await page.getByRole("button", { name: "Shed intake: batch" }).click();
      await check("the control dialog");
      expect(consoleErrors).toEqual([]);
    });
  });
}
