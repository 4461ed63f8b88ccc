/** A real VS Code (code-server in Chromium) with the packaged extension, driven as a person would. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, watch } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";

import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import which from "which";

import { run, type Scratch } from "../../typescript/test/scratch.js";

export const PACKAGE = join(import.meta.dirname, "..");
const TIMEOUT_MS = 90_000;
const LINE_HEIGHT = 20;

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.lineHeight": LINE_HEIGHT,
  "editor.minimap.enabled": false,
  "editor.wordBasedSuggestions": "off",
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "window.autoDetectColorScheme": true,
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
  /** Each menu item, title button and palette entry that has been used, as `menu: title`. */
  readonly used = new Set<string>();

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
    const page = await browser.newPage({ colorScheme: "dark", viewport: { width: 1200, height: 760 } });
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
    const { x = 0, width = 0 } = (await this.sidebar.boundingBox()) ?? {};
    await this.page.mouse.move(x + width, 300);
    await this.page.mouse.down();
    await this.page.mouse.move(540, 300);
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

  async useTheme(kind: "light" | "dark"): Promise<void> {
    await this.page.emulateMedia({ colorScheme: kind });
    await this.view.locator(`body.vscode-${kind}`).waitFor();
  }

  /** The skillcar process that this VS Code runs. */
  async skillcar(): Promise<{ pid: number; command: string }> {
    const { stdout } = await run("pgrep", ["-a", "-g", String(this.server.pid), "-f", "skillcar serve"]);
    return { pid: Number.parseInt(stdout), command: stdout };
  }

  get sidebar(): Locator {
    return this.page.locator(".part.sidebar");
  }

  /** The page of the Skills view. */
  get view(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  get filter(): Locator {
    return this.view.getByRole("textbox", { name: "Filter skills" });
  }

  summary(text: string | RegExp): Locator {
    return this.view.getByRole("status").filter({ hasText: text });
  }

  status(text: string): Locator {
    return this.page.locator(".statusbar-item[id^=skillcar]").getByText(text, { exact: true });
  }

  /** A row of the Skills view, by its label and, if given, a part of the rest of its text. */
  row(label: string, text = ""): Locator {
    const has = this.view.locator(".label").getByText(label, { exact: true });
    return this.view.getByRole("treeitem").filter({ has, hasText: text });
  }

  /** The row, while its checkbox is in this state. */
  checked(label: string, state: boolean | "mixed"): Locator {
    return this.row(label).and(this.view.locator(`[aria-checked=${String(state)}]`));
  }

  async toggle(label: string, to: "on" | "off"): Promise<void> {
    await this.checked(label, to === "off")
      .locator(".checkbox")
      .click();
  }

  async clickRow(label: string, modifier?: "Control" | "Shift"): Promise<void> {
    await this.row(label)
      .locator(".label")
      .click({ modifiers: modifier && [modifier] });
  }

  async rowButton(label: string, name: string): Promise<void> {
    await this.row(label).hover();
    await this.row(label).getByRole("button", { name }).click();
  }

  async contextMenu(label: string, title: string): Promise<void> {
    await this.row(label).locator(".label").click({ button: "right" });
    await this.menuItem(title);
    this.used.add(`webview/context: ${title}`);
  }

  async titleButton(title: string): Promise<void> {
    await this.sidebar.getByRole("button", { name: title }).click();
    this.used.add(`view/title: ${title}`);
  }

  async titleMenu(title: string): Promise<void> {
    await this.sidebar.getByRole("button", { name: "More Actions" }).click();
    await this.menuItem(title);
    this.used.add(`view/title: ${title}`);
  }

  private async menuItem(title: string): Promise<void> {
    // A menu ignores clicks for a moment after it opens, but not keys.
    await this.page.getByRole("menuitem", { name: title, exact: true }).hover();
    await this.page.keyboard.press("Enter");
  }

  dialog(text: string): Locator {
    return this.page.locator(".monaco-dialog-box").filter({ hasText: text });
  }

  /** Presses a button of the dialog that shows `text`. */
  async decide(text: string, button: string): Promise<void> {
    await this.dialog(text).getByRole("button", { name: button, exact: true }).click();
  }

  /** Presses a button of the notification that shows `text`. */
  async accept(text: string | RegExp, button: string): Promise<void> {
    await this.notification(text).getByRole("button", { name: button, exact: true }).click();
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast").filter({ hasText: text });
  }

  get quickInput(): Locator {
    return this.page.locator(".quick-input-widget");
  }

  private async openQuickInput(): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.quickInput.locator("input[type=text]:focus").waitFor();
  }

  async command(title: string): Promise<void> {
    await this.openQuickInput();
    await this.quickInput.locator("input[type=text]").fill(`>${title}`);
    await this.pick(title);
    this.used.add(`commandPalette: ${title.replace("Skillcar: ", "")}`);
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
    await this.openQuickInput();
    await this.quickInput.locator("input[type=text]").fill(this.scratch.path(relative));
    await this.pick(name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="${name}"]`).waitFor();
  }

  editor(pathEnd: string): Locator {
    return this.page.locator(`.editor-instance .monaco-editor[data-uri$="${pathEnd}"]`);
  }

  /** Waits until a file on disk holds `text`. */
  async saved(relative: string, text: string): Promise<void> {
    const path = this.scratch.path(relative);
    const watcher = watch(dirname(path));
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      while (!readFileSync(path, "utf8").includes(text)) await once(watcher, "change", { signal });
    } finally {
      watcher.close();
    }
  }

  async rename(to: string): Promise<void> {
    await this.page.keyboard.press("F2");
    await this.page.locator("input.rename-input:focus").fill(to);
    await this.page.keyboard.press("Enter");
  }

  private async clear(): Promise<void> {
    await this.page.locator(".editor-instance .view-lines").click();
    await this.page.keyboard.press("Escape");
    await this.page.keyboard.press("Control+A");
    await this.page.keyboard.press("Delete");
  }

  /** Replaces the editor's text, one key at a time. */
  async retype(text: string): Promise<void> {
    await this.clear();
    await this.page.keyboard.type(text, { delay: 40 });
  }

  /** Replaces the editor's text in one edit, once the diagnostics of the old text have gone. */
  async paste(text: string): Promise<void> {
    await this.clear();
    await this.underline.waitFor({ state: "hidden" });
    await this.page.keyboard.insertText(text);
  }

  suggestion(label: string): Locator {
    return this.page.locator(".suggest-widget.visible .monaco-list-row").filter({ hasText: label });
  }

  get underline(): Locator {
    return this.page.locator(".editor-instance [class*=squiggly-]").first();
  }

  /**
   * Applies a fix to the diagnostic at the start of a line.
   *
   * VS Code looks for fixes by itself 250 ms after the cursor moves or the diagnostics change. That search cancels
   * one that a key has started, and VS Code then says that there are no fixes. So the key is pressed again.
   */
  async quickFix(line: number, title: string): Promise<void> {
    const fix = this.page.locator(".action-widget .monaco-list-row.focused").filter({ hasText: title });
    const noFixes = this.page.locator(".monaco-editor-overlaymessage");
    await this.underline.waitFor();
    await this.page.locator(".editor-instance .view-lines").click({ position: { x: 20, y: line * LINE_HEIGHT - 10 } });
    for (let press = 1; press <= 4; press++) {
      await this.page.keyboard.press("Control+.");
      await fix.or(noFixes).filter({ visible: true }).waitFor();
      if (await fix.isVisible()) return this.page.keyboard.press("Enter");
      await this.page.keyboard.press("Escape");
      await noFixes.waitFor({ state: "hidden" });
    }
    throw new Error(`VS Code does not offer the fix "${title}"`);
  }

  /** Waits until the editor holds exactly `text`. */
  async expectText(text: string): Promise<void> {
    await this.page.waitForFunction((expected) => {
      // The editor keeps its lines in no particular order.
      const lines = [...document.querySelectorAll<HTMLElement>(".editor-instance .view-line")];
      const shown = lines.sort((a, b) => a.offsetTop - b.offsetTop).map((line) => line.textContent);
      return shown.join("\n").replaceAll("\u00a0", " ") === expected;
    }, text);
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
