import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";

export default defineConfig(
  globalIgnores(["**/.*", "dist/", "out/", "tests/released/"]),
  js.configs.recommended,
  {
    linterOptions: { noInlineConfig: true },
    rules: {
      "no-undef": "off", // tsc checks this, and knows which names a page, a worker and Node each have
      "no-shadow": "error",
      "no-var": "error",
      "no-warning-comments": ["error", { terms: ["@ts-ignore", "@ts-nocheck"], location: "anywhere" }],
      "prefer-const": "error",
      eqeqeq: "error",
    },
  },
);
