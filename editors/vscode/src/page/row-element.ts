/** Draws one row. Its text comes from other people's files, so it is only ever set as text. */

import type { Button, Row } from "./messages.js";
import type { Line } from "./outline.js";

/** A row that has more agents than this shows their number, and its tooltip names them. */
const MAX_AGENTS_NAMED = 2;

let rowCount = 0;

/** The elements of one row. They last while it is in sight, so that a redraw cannot swallow a click. */
export class RowElement {
  readonly element = Object.assign(document.createElement("div"), { id: `row-${++rowCount}`, role: "treeitem" });
  readonly #twistie = this.#part("twistie");
  readonly #checkbox = this.#part("checkbox");
  readonly #label = this.#part("label");
  readonly #note = this.#part("note");
  readonly #description = this.#part("description");
  readonly #buttons = this.#part("buttons");
  readonly #agents = this.#part("agents");
  readonly #tokens = this.#part("tokens");
  #drawn = "";
  #drawnButtons = "";

  draw(line: Line, top: number): void {
    const state = JSON.stringify([line, top]);
    if (state === this.#drawn) return;
    this.#drawn = state;

    const { row, depth, expanded, checked, selected, focused } = line;
    const { element } = this;
    element.className = ["row", row.kind, row.tone, focused && "focused"].filter(Boolean).join(" ");
    element.dataset.row = row.id;
    element.style.top = `${top}px`;
    element.style.setProperty("--depth", String(depth));
    element.title = row.tooltip ?? "";
    element.ariaLevel = String(depth + 1);
    element.ariaSelected = String(selected);
    element.ariaExpanded = expanded?.toString() ?? null;
    element.ariaChecked = checked?.toString() ?? null;
    this.#twistie.ariaHidden = this.#checkbox.ariaHidden = "true";
    this.#label.textContent = row.label;
    this.#note.textContent = row.note ?? "";
    this.#description.textContent = row.description ?? "";
    this.#agents.textContent = agentsOf(row);
    this.#tokens.textContent = row.tokens ? `~${row.tokens.toLocaleString("en")}` : "";
    this.#drawButtons(row.buttons ?? []);
  }

  #drawButtons(buttons: Button[]): void {
    const state = JSON.stringify(buttons);
    if (state === this.#drawnButtons) return;
    this.#drawnButtons = state;
    this.#buttons.replaceChildren(...buttons.map(buttonElement));
  }

  #part(className: string): HTMLElement {
    return this.element.appendChild(Object.assign(document.createElement("span"), { className }));
  }
}

/** The keyboard reaches the same commands through the context menu. */
function buttonElement({ command, label, title }: Button): HTMLElement {
  const button = document.createElement("button");
  button.dataset.command = command;
  return Object.assign(button, { textContent: label, title, ariaLabel: title, tabIndex: -1 });
}

function agentsOf({ agents = [] }: Row): string {
  return agents.length > MAX_AGENTS_NAMED ? `${agents.length} agents` : agents.join(" ");
}
