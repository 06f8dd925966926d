import { defineConfig } from "vitest/config";

const suite = (name: string, testTimeout: number, extra: object = {}) => ({
  test: { name, include: [`test/${name}/**/*.test.ts`], testTimeout, hookTimeout: testTimeout, ...extra },
});
const built = { globalSetup: "test/support/build-once.ts" };
const serial = { ...built, fileParallelism: false };
// Real agents and browsers have timing of their own. The report marks a test that needed its second try.
const foreign = { ...serial, retry: 1 };

export default defineConfig({
  test: {
    projects: [
      suite("unit", 60_000),
      suite("e2e", 90_000, built),
      suite("sandbox", 60_000),
      suite("cloud", 600_000, serial),
      suite("sam", 600_000, serial),
      suite("agents", 240_000, foreign),
      suite("browser", 120_000, foreign),
      suite("faults", 1_800_000, serial),
      suite("package", 600_000, { fileParallelism: false }),
    ],
  },
});
