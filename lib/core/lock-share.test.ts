import fc from "fast-check";
import { expect, it } from "vitest";
import { LockShare } from "./lock-share";

const RUN_MS = 120_000;

it("keeps busy loops together to about a third of the time, and starves none", () => {
  const steps = fc.array(fc.integer({ min: 50, max: 200 }), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(steps, (lockedMs) => {
      const share = new LockShare();
      const loops = lockedMs.map((ms) => ({ ms, endsAt: ms, steps: 0 }));
      for (let now = 0; now < RUN_MS;) {
        const [loop] = loops.sort((one, other) => one.endsAt - other.endsAt);
        now = loop.endsAt;
        loop.endsAt += share.restAfter(loop.ms, now - loop.ms, now) + loop.ms;
        loop.steps += 1;
      }
      expect(loops.reduce((sum, { ms, steps }) => sum + ms * steps, 0) / RUN_MS).toBeLessThan(0.36);
      expect(Math.min(...loops.map(({ steps }) => steps))).toBeGreaterThan(RUN_MS / 2500);
    }),
  );
});

it("gives no rest to a step that held no lock, or spent long enough on other work", () => {
  const share = new LockShare();
  expect(share.restAfter(100, 0, 300)).toBe(0);
  expect(share.restAfter(500, 300, 800)).toBe(1000);
  expect(share.restAfter(0, 700, 800)).toBe(0);
});
