/** A temporary home with repositories in it, for tests that run the real binary. */

import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

export const run = promisify(execFile);

if (!process.env.SKILLCAR_BIN) throw new Error("set SKILLCAR_BIN to the skillcar binary under test");
export const BINARY = resolve(process.env.SKILLCAR_BIN);

export class Scratch {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "skillcar-")));
  /** The repository that commands run in. */
  readonly project = this.path("project");
  /** Has the binary on `PATH`, as an installed one is. */
  readonly env: NodeJS.ProcessEnv = {
    PATH: [this.path("bin"), process.env.PATH].join(delimiter),
    HOME: this.path("home"),
    SKILLCAR_HOME: this.path("state"),
    SKILLCAR_SYSTEM_DIR: this.path("system"),
  };

  constructor() {
    for (const name of ["project/.git", "home", "bin"]) mkdirSync(this.path(name), { recursive: true });
    symlinkSync(BINARY, this.path("bin/skillcar"));
  }

  path(relative: string): string {
    return join(this.folder, relative);
  }

  write(relative: string, text: string): string {
    const path = this.path(relative);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  }

  /** Writes a skill into a repository, or into `home`. */
  skill(repository: string, name: string, description = `About ${name}`): string {
    return this.write(`${repository}/.agents/skills/${name}/SKILL.md`, skillText(name, description));
  }

  async addRoot(aliasId: string): Promise<void> {
    await this.cli("root", "add", this.path(aliasId), "--alias-id", aliasId);
  }

  /** Writes an extension whose skills have the given defaults, and returns its folder. */
  extension(name: string, skillStates: Record<string, boolean>): string {
    for (const skill of Object.keys(skillStates)) {
      this.write(`${name}/skills/${skill}/SKILL.md`, skillText(skill, `Work with ${skill} files`));
    }
    return dirname(this.write(`${name}/qwen-extension.json`, JSON.stringify({ name, version: "1.0.0", skillStates })));
  }

  /** Runs the command line, which is another process than the one under test. */
  async cli(...args: string[]): Promise<string> {
    return (await run(BINARY, args, { cwd: this.project, env: this.env, timeout: 30_000 })).stdout;
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

function skillText(name: string, description: string): string {
  return `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\nDo ${name} with $ARGUMENTS\n`;
}
