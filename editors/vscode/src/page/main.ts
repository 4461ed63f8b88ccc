/** The view's page: turns the pointer, the keyboard and the extension's messages into changes of the outline. */

import { List } from "./list.js";
import type { FromPage, Row, ToPage } from "./messages.js";
import { Outline } from "./outline.js";

/** VS Code gives every webview this function. The state outlives the page. */
declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): Outline["folding"] | undefined;
  setState(folding: Outline["folding"]): void;
};

const vscode = acquireVsCodeApi();
const outline = new Outline(vscode.getState());
const filter = byId("filter") as HTMLInputElement;
const list = new List(byId("list"), outline);
let summary = "";

function byId(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

function draw(): void {
  const count = outline.matchCount;
  const found = count === 1 ? "1 skill matches" : `${count?.toLocaleString("en") ?? ""} skills match`;
  Object.assign(byId("summary"), { textContent: count === undefined ? summary : found, title: summary });
  list.draw();
}

function toggle(row: Row): void {
  const made = outline.toggle(row);
  if (made) vscode.postMessage({ type: "switch", ...made });
}

function fold(row: Row, folded: boolean): void {
  outline.fold(row, folded);
  vscode.setState(outline.folding);
}

function run(command: string, row: Row): void {
  vscode.postMessage({ type: "run", command, target: outline.target(row) });
}

function activate(row: Row): void {
  const { expanded } = outline.line(row);
  if (expanded !== undefined) fold(row, expanded);
  else if (row.command) run(row.command, row);
}

function moveTo(index: number, extend = false): void {
  const bounded = Math.max(0, Math.min(index, outline.shown.length - 1));
  const row = outline.shown[bounded];
  if (!row) return;
  outline.select(row, extend ? "range" : "only");
  list.scrollTo(bounded);
}

function applyFilter(): void {
  outline.filter(filter.value);
  list.scrollTo(0);
  draw();
}

function focusFilter(): void {
  filter.focus();
  filter.select();
}

function onClick(event: MouseEvent): void {
  const part = event.target as HTMLElement;
  const row = list.rowAt(part);
  if (!row) return;
  const { command } = part.dataset;
  if (event.shiftKey) outline.select(row, "range");
  else if (event.ctrlKey || event.metaKey) outline.select(row, "toggle");
  else if (command) run(command, row);
  else if (part.matches("[aria-checked] > .checkbox")) {
    if (!outline.line(row).selected) outline.select(row);
    toggle(row);
  } else {
    outline.select(row);
    activate(row);
  }
  draw();
}

/** VS Code reads the attribute after this has run, builds the menu by it, and hands it to the chosen command. */
function onContextMenu(event: MouseEvent): void {
  const isByKeyboard = event.target === list.element;
  const row = isByKeyboard ? outline.shown[outline.focusIndex] : list.rowAt(event.target as Element);
  if (row && !outline.line(row).selected) outline.select(row);
  const subjects = row ? outline.subjects(row) : [];
  const tags = new Set(subjects.flatMap((subject) => subject.tags ?? []));
  list.element.dataset.vscodeContext = JSON.stringify({
    ...(row && outline.target(row)),
    tags: [...tags].join(" "),
    single: subjects.length === 1,
    preventDefaultContextMenuItems: true,
  });
  draw();
}

/** What a key does in the list, if anything. */
function actionOf({ key, shiftKey, ctrlKey, metaKey, altKey }: KeyboardEvent): (() => void) | undefined {
  if (altKey) return undefined;
  if (ctrlKey || metaKey) return shiftKey ? undefined : { a: () => outline.selectAll(), f: focusFilter }[key];
  const index = outline.focusIndex;
  const destination = {
    ArrowDown: index + 1,
    ArrowUp: index - 1,
    PageDown: index + list.rowsPerPage,
    PageUp: index - list.rowsPerPage,
    Home: 0,
    End: Infinity,
  }[key];
  if (destination !== undefined) return () => moveTo(destination, shiftKey);

  const row = outline.shown[index];
  if (!row) return undefined;
  const { expanded } = outline.line(row);
  const parent = outline.shown.findIndex(({ id }) => id === row.parent);
  return {
    " ": () => toggle(row),
    Enter: () => activate(row),
    Escape: () => outline.select(row),
    ArrowRight: () => (expanded === false ? fold(row, false) : moveTo(expanded ? index + 1 : index)),
    ArrowLeft: () => (expanded ? fold(row, true) : moveTo(parent < 0 ? index : parent)),
  }[key];
}

function onListKey(event: KeyboardEvent): void {
  const action = actionOf(event);
  if (action) {
    event.preventDefault();
    // VS Code would otherwise run its own binding for the key too.
    event.stopPropagation();
    action();
    draw();
  } else if (/^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
    // The character then goes into the filter.
    focusFilter();
  }
}

function onFilterKey(event: KeyboardEvent): void {
  if (event.isComposing) return;
  if (event.key === "Escape") {
    filter.value = "";
    applyFilter();
  } else if (event.key === "ArrowDown" || event.key === "Enter") {
    event.preventDefault();
    list.element.focus();
    moveTo(outline.shown.findIndex(({ kind }) => kind === "skill"));
    draw();
  }
}

function onMessage({ data: message }: MessageEvent<ToPage>): void {
  switch (message.type) {
    case "update":
      summary = message.summary;
      outline.update(message);
      break;
    case "settled":
      outline.settle(message.number);
      break;
    case "focusFilter":
      focusFilter();
      break;
    case "foldAll":
      outline.foldAll();
      vscode.setState(outline.folding);
  }
  draw();
}

filter.addEventListener("input", applyFilter);
filter.addEventListener("keydown", onFilterKey);
list.element.addEventListener("click", onClick);
list.element.addEventListener("contextmenu", onContextMenu);
list.element.addEventListener("keydown", onListKey);
window.addEventListener("message", onMessage);
vscode.postMessage({ type: "ready" });
