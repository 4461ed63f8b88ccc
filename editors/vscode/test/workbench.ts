/** A real VS Code (code-server in Chromium) with the packaged extension, driven as a person would. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { basename, delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";

import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import which from "which";

import { run, type Scratch } from "../../typescript/test/scratch.js";

export const PACKAGE = join(import.meta.dirname, "..");
const TIMEOUT_MS = 60_000;

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.wordBasedSuggestions": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export interface Options {
  /** What the window opens, as code-server's query. Defaults to the project's folder. */
  opens?: { workspace: string } | { ew: "true" };
  restricted?: boolean;
  settings?: object;
  vsix?: string;
}

export class Workbench {
  private constructor(
    readonly page: Page,
    private readonly scratch: Scratch,
    private readonly browser: Browser,
    private readonly server: ChildProcess,
  ) {}

  static async start(scratch: Scratch, { opens, restricted, settings, vsix }: Options = {}): Promise<Workbench> {
    // conda's code-server runs the first `node` on PATH, and needs the one that is installed beside it.
    const PATH = [dirname(await which("code-server")), scratch.env.PATH].join(delimiter);
    const env = { ...scratch.env, PATH, EXTENSIONS_GALLERY: "{}" };
    const data = ["--user-data-dir", scratch.path("code"), "--extensions-dir", scratch.path("extensions")];
    // Extensions get the PATH of a login shell.
    scratch.write("home/.profile", `export PATH="${PATH}"\n`);
    scratch.write("code/User/settings.json", JSON.stringify(SETTINGS));
    scratch.write("code/Machine/settings.json", JSON.stringify(settings ?? {}));
    await run("code-server", [...data, "--install-extension", vsix ?? join(PACKAGE, "skillcar.vsix")], { env });

    const browser = await chromium.launch({ executablePath: await which("chromium") });
    const page = await browser.newPage({ viewport: { width: 1100, height: 640 } });
    page.setDefaultTimeout(TIMEOUT_MS);
    const flags = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"];
    if (!restricted) flags.push("--disable-workspace-trust");
    // In a process group of its own, which takes its extension hosts along when it is ended.
    const server = spawn("code-server", [...data, ...flags], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const workbench = new Workbench(page, scratch, browser, server);
    try {
      const query = new URLSearchParams(opens ?? { folder: scratch.project });
      await page.goto(`${await addressIn(server.stdout)}?${query.toString()}`);
      await page.locator(".activitybar").getByRole("tab", { name: "Skills" }).click();
      await workbench.widenView();
    } catch (error) {
      await workbench.close();
      throw error;
    }
    return workbench;
  }

  private async widenView(): Promise<void> {
    const { x = 0, width = 0 } = (await this.view.boundingBox()) ?? {};
    await this.page.mouse.move(x + width, 300);
    await this.page.mouse.down();
    await this.page.mouse.move(500, 300);
    await this.page.mouse.up();
  }

  async close(): Promise<void> {
    await this.browser.close();
    if (this.server.pid && this.server.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    this.scratch.remove();
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: join(PACKAGE, "screenshots", `${name}.png`) });
  }

  /** The skillcar process that this VS Code runs. */
  async skillcar(): Promise<{ pid: number; command: string }> {
    const { stdout } = await run("pgrep", ["-a", "-g", String(this.server.pid), "-f", "skillcar serve"]);
    return { pid: Number.parseInt(stdout), command: stdout };
  }

  get view(): Locator {
    return this.page.locator(".part.sidebar");
  }

  /** A row of the Skills view, by its label and, if given, a part of its description. */
  row(label: string, description = ""): Locator {
    const has = this.page.locator(".label-name").getByText(label, { exact: true });
    return this.view.getByRole("treeitem").filter({ has, hasText: description });
  }

  checkbox(label: string, checked?: boolean): Locator {
    return this.row(label).getByRole("checkbox", { checked });
  }

  async toggle(label: string, to: "on" | "off"): Promise<void> {
    await this.checkbox(label, to === "off").click();
  }

  async contextMenu(label: string, item: string): Promise<void> {
    await this.row(label).locator(".label-name").click({ button: "right" });
    // A menu ignores clicks for a moment after it opens, but not keys.
    await this.page.getByRole("menuitem", { name: item }).hover();
    await this.page.keyboard.press("Enter");
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast").filter({ hasText: text });
  }

  get quickInput(): Locator {
    return this.page.locator(".quick-input-widget");
  }

  async command(title: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.quickInput.locator("input[type=text]").fill(`>${title}`);
    await this.pick(title);
  }

  async pick(label: string): Promise<void> {
    await this.quickInput.locator(".label-name").getByText(label, { exact: true }).first().click();
  }

  /** Answers the input box that shows `prompt`. */
  async answer(prompt: string, value: string): Promise<void> {
    const input = this.quickInput.filter({ hasText: prompt }).locator("input[type=text]");
    await input.fill(value);
    await input.press("Enter");
  }

  async chooseFolder(path: string, button: string): Promise<void> {
    await this.quickInput.getByRole("option", { name: ".." }).waitFor();
    await this.quickInput.locator("input[type=text]").fill(`${path}/`);
    await this.quickInput.getByRole("option", { name: /^(\.agents|skills)/ }).waitFor();
    await this.quickInput.getByRole("button", { name: button }).click();
  }

  async openFile(relative: string): Promise<void> {
    const name = basename(relative);
    await this.page.keyboard.press("F1");
    await this.quickInput.locator("input[type=text]").fill(this.scratch.path(relative));
    await this.pick(name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="${name}"]`).waitFor();
  }

  /** Replaces the editor's text, one key at a time. */
  async retype(text: string): Promise<void> {
    await this.page.keyboard.press("Escape");
    await this.page.locator(".editor-instance .view-lines").click();
    await this.page.keyboard.press("Control+A");
    await this.page.keyboard.press("Delete");
    await this.page.keyboard.type(text, { delay: 40 });
  }

  suggestion(label: string): Locator {
    return this.page.locator(".suggest-widget.visible .monaco-list-row").filter({ hasText: label });
  }

  get underline(): Locator {
    return this.page.locator(".editor-instance [class*=squiggly-]").first();
  }

  /** Applies a fix to the line's first diagnostic, once there is one. */
  async quickFix(title: string): Promise<void> {
    await this.underline.waitFor();
    const fix = this.page.locator(".action-widget .monaco-list-row.focused").filter({ hasText: title });
    // The menu shows only what was known when it opened, so on a busy machine it may take a second try.
    for (let triesLeft = 10; ; triesLeft--) {
      await this.page.keyboard.press("Escape");
      await this.page.locator(".editor-instance .view-lines").click();
      await this.page.keyboard.press("Control+.");
      try {
        await fix.waitFor({ timeout: 6000 });
        break;
      } catch (error) {
        if (triesLeft === 0) throw error;
      }
    }
    await this.page.keyboard.press("Enter");
  }

  /** Waits until the editor holds exactly `text`. */
  async expectText(text: string): Promise<void> {
    const shown = `document.querySelector(".editor-instance .view-lines").innerText.replaceAll("\u00a0", " ")`;
    await this.page.waitForFunction(`${shown} === ${JSON.stringify(text)}`);
  }
}

async function addressIn(log: Readable): Promise<string> {
  for await (const line of createInterface(log)) {
    const address = /http:\/\/127\.0\.0\.1:\d+\//.exec(line)?.[0];
    if (address) {
      log.resume();
      return address;
    }
  }
  throw new Error("code-server ended before it listened");
}
