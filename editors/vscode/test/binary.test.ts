import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { test } from "node:test";

import { Scratch } from "../../typescript/test/scratch.js";
import { findBinary } from "../src/binary.js";

test("the setting beats the bundle, which beats PATH", async (t) => {
  const scratch = new Scratch();
  t.after(() => scratch.remove());
  const program = (relative: string) => {
    chmodSync(scratch.write(relative, ""), 0o755);
    return scratch.path(relative);
  };
  const find = (setting = "") => findBinary(setting, scratch.path("extension"), scratch.path("path"));

  assert.equal(await find(), null);
  assert.equal(program("path/skillcar"), await find());
  assert.equal(program("extension/bin/skillcar"), await find());
  assert.equal(await find(program("my tools/skillcar")), scratch.path("my tools/skillcar"));
  assert.equal(await find(scratch.write("not-a-program", "")), null);
});
