// Run from the repository's root, so that the JavaScript outside `editors/` is within reach.

import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(
  globalIgnores(["**/dist", "**/src/protocol.ts", "hosts/adapters.js", "packaging/npm/*.d.ts"]),
  js.configs.recommended,
  {
    files: ["packaging/npm/*.js"],
    languageOptions: { sourceType: "commonjs", globals: { console: "readonly", process: "readonly" } },
  },
  {
    files: ["**/*.ts", "**/*.mts"],
    extends: [ts.configs.strictTypeChecked, ts.configs.stylisticTypeChecked],
    languageOptions: {
      parserOptions: {
        project: ["typescript/tsconfig.json", "vscode/tsconfig.json", "../hosts/tsconfig.json"],
        tsconfigRootDir: import.meta.dirname,
      },
    },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: ["test", "describe"] }] },
      ],
    },
  },
);
