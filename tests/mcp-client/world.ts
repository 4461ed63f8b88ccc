// A scratch machine: `app` is the workspace, and `api` one of its roots.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";

import { Client, type ClientOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const command = process.env.SKILLCAR_BIN ?? assert.fail("set SKILLCAR_BIN to the binary under test");

export class World {
  private readonly top = mkdtempSync(join(tmpdir(), "skillcar-mcp-"));
  private readonly place = {
    cwd: this.path("app"),
    env: {
      HOME: this.path("home"),
      SKILLCAR_HOME: this.path("own"),
      SKILLCAR_SYSTEM_DIR: this.path("system"),
      SKILLCAR_LOG: "error",
    },
  };

  constructor(private readonly context: TestContext) {
    context.after(() => {
      rmSync(this.top, { recursive: true });
    });
    for (const folder of ["app/.git", "api", "home"]) mkdirSync(this.path(folder), { recursive: true });
    this.run("root", "add", this.path("api"));
  }

  path(relative: string): string {
    return join(this.top, relative);
  }

  write(relative: string, content: string | Buffer): void {
    mkdirSync(dirname(this.path(relative)), { recursive: true });
    writeFileSync(this.path(relative), content);
  }

  /** Runs the command line, as another process. */
  run(...args: string[]): void {
    execFileSync(command, args, { ...this.place, stdio: "pipe" });
  }

  async connect(options: ClientOptions): Promise<Client> {
    const client = new Client({ name: "skillcar-check", version: "0" }, options);
    this.context.after(() => client.close());
    await client.connect(new StdioClientTransport({ command, args: ["mcp"], ...this.place }));
    return client;
  }
}
