/** The scrolling list. Only the rows in sight have elements, so its cost does not grow with the catalog. */

import type { Row } from "./messages.js";
import type { Outline } from "./outline.js";
import { RowElement } from "./row-element.js";

const ROW_HEIGHT = 22;
/** This many rows are drawn beyond each edge, so that scrolling shows no gap. */
const MARGIN_ROWS = 20;

export class List {
  readonly element: HTMLElement;
  readonly #content: HTMLElement;
  readonly #outline: Outline;
  readonly #drawn = new Map<string, RowElement>();

  constructor(element: HTMLElement, outline: Outline) {
    this.element = element;
    this.#content = element.appendChild(document.createElement("div"));
    this.#outline = outline;
    element.style.setProperty("--row-height", `${ROW_HEIGHT}px`);
    element.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(element);
  }

  get rowsPerPage(): number {
    return Math.floor(this.element.clientHeight / ROW_HEIGHT);
  }

  draw(): void {
    const { shown } = this.#outline;
    this.#content.style.height = `${shown.length * ROW_HEIGHT}px`;
    const firstInSight = Math.floor(this.element.scrollTop / ROW_HEIGHT);
    const start = Math.max(0, firstInSight - MARGIN_ROWS);
    const rows = shown.slice(start, firstInSight + this.rowsPerPage + MARGIN_ROWS);

    const wanted = new Set(rows.map(({ id }) => id));
    for (const [id, { element }] of this.#drawn) {
      if (wanted.has(id)) continue;
      element.remove();
      this.#drawn.delete(id);
    }
    let focused = "";
    for (const [index, row] of rows.entries()) {
      const [drawn, line] = [this.#drawn.get(row.id) ?? new RowElement(), this.#outline.line(row)];
      this.#drawn.set(row.id, drawn);
      drawn.draw(line, (start + index) * ROW_HEIGHT);
      const occupant = this.#content.children.item(index);
      if (occupant !== drawn.element) this.#content.insertBefore(drawn.element, occupant);
      if (line.focused) focused = drawn.element.id;
    }
    this.element.setAttribute("aria-activedescendant", focused);
  }

  scrollTo(index: number): void {
    const { scrollTop, clientHeight } = this.element;
    const top = index * ROW_HEIGHT;
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
  }

  rowAt(target: Element): Row | undefined {
    const id = target.closest<HTMLElement>(".row")?.dataset.row;
    return this.#outline.shown.find((row) => row.id === id);
  }
}
