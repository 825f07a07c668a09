import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "@playwright/test";

/** The page as it stands passes axe and does not scroll sideways. */
export async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  const width = await page.locator("html").evaluate((root) => root.scrollWidth);
  expect(width).toBeLessThanOrEqual(page.viewportSize().width);
}
