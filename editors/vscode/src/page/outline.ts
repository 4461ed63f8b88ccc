/** The state of the list: its rows, filter, folding, selection and unsaved switches. Nothing here knows the DOM. */

import type { Row, Target, Update } from "./messages.js";

/** A row as it is shown now. */
export interface Line {
  row: Row;
  depth: number;
  /** It is absent for a row with no children. */
  expanded?: boolean;
  checked?: boolean | "mixed";
  selected: boolean;
  focused: boolean;
}

/** A switch that the user has made, for the extension to save. */
export interface Switch {
  number: number;
  rows: string[];
  on: boolean;
}

export class Outline {
  #rows = new Map<string, Row>();
  #children = new Map<string | undefined, Row[]>();
  /** The rows that are neither folded away nor filtered out, from the top. */
  #shown: Row[] = [];
  #words: string[] = [];
  /** It only grows until the filter changes, so that a switch never moves rows under the pointer. */
  #matches = new Set<string>();
  readonly #folded: Map<string, boolean>;
  /** A filter opens every group, and leaves the usual folding as it was. */
  readonly #foldedInFilter = new Map<string, boolean>();
  #selection = new Set<string>();
  /** The fixed end of a range that Shift extends. */
  #anchor: string | undefined;
  #focus: string | undefined;
  readonly #unsaved = new Map<string, Switch>();
  #switchCount = 0;

  constructor(folding: [string, boolean][] = []) {
    this.#folded = new Map(folding);
  }

  get shown(): readonly Row[] {
    return this.#shown;
  }

  get folding(): [string, boolean][] {
    return [...this.#folded];
  }

  /** The index in `shown` of the row that the keyboard acts on, or -1. */
  get focusIndex(): number {
    return this.#shown.findIndex(({ id }) => id === this.#focus);
  }

  /** How many skills the filter finds. It is undefined without a filter. */
  get matchCount(): number | undefined {
    if (!this.#isFiltered) return undefined;
    return [...this.#matches].filter((id) => this.#rows.get(id)?.kind === "skill").length;
  }

  get #isFiltered(): boolean {
    return this.#words.length > 0;
  }

  update({ rows, order }: Pick<Update, "rows" | "order">): void {
    const changed = new Map(rows.map((row) => [row.id, row]));
    const all = (order ?? [...this.#rows.keys()]).flatMap((id) => changed.get(id) ?? this.#rows.get(id) ?? []);
    this.#rows = new Map(all.map((row) => [row.id, row]));
    this.#children = new Map();
    for (const row of all) {
      const siblings = this.#children.get(row.parent) ?? [];
      siblings.push(row);
      this.#children.set(row.parent, siblings);
      if (row.startsFolded !== undefined && !this.#folded.has(row.id)) this.#folded.set(row.id, row.startsFolded);
    }
    this.#addMatches(rows);
    this.#layOut();
  }

  filter(text: string): void {
    this.#words = normalize(text).split(/\s+/).filter(Boolean);
    this.#matches = new Set();
    this.#foldedInFilter.clear();
    this.#selection.clear();
    this.#addMatches(this.#rows.values());
    this.#layOut();
  }

  fold(row: Row, folded: boolean): void {
    this.#currentFolding.set(row.id, folded);
    this.#layOut();
  }

  foldAll(): void {
    for (const id of this.#children.keys()) if (id) this.#currentFolding.set(id, true);
    this.#layOut();
  }

  /** Moves the focus to `row`, and selects it alone, adds or removes it, or selects the range up to it. */
  select(row: Row, how: "only" | "toggle" | "range" = "only"): void {
    this.#focus = row.id;
    const from = this.#shown.findIndex(({ id }) => id === this.#anchor);
    if (how === "range" && from >= 0) {
      const to = this.focusIndex;
      this.#selection = new Set(this.#shown.slice(Math.min(from, to), Math.max(from, to) + 1).map(({ id }) => id));
      return;
    }
    this.#anchor = row.id;
    if (how !== "toggle") this.#selection = new Set([row.id]);
    else if (!this.#selection.delete(row.id)) this.#selection.add(row.id);
  }

  selectAll(): void {
    this.#selection = new Set(this.#shown.map(({ id }) => id));
  }

  line(row: Row): Line {
    return {
      row,
      depth: this.#depth(row),
      expanded: this.#children.has(row.id) ? !this.#currentFolding.get(row.id) : undefined,
      checked: this.#checked(row),
      selected: this.#selection.has(row.id),
      focused: row.id === this.#focus,
    };
  }

  /** The rows that an action on `row` is for: the selection if it is a part of it, else itself. */
  subjects(row: Row): Row[] {
    return this.#selection.has(row.id) ? this.#shown.filter(({ id }) => this.#selection.has(id)) : [row];
  }

  target(row: Row): Target {
    return { row: row.id, skills: this.#skillsIn(this.subjects(row)).map(({ id }) => id) };
  }

  /** Flips the checkbox of `row`, and gives the rest of the selection the same state. */
  toggle(row: Row): Switch | undefined {
    const checked = this.#checked(row);
    if (checked === undefined) return undefined;
    const subjects = this.subjects(row);
    const isOwn = this.#hasOwnSwitch(row) && (subjects.length === 1 || row.kind === "agent");
    const on = checked !== true;
    // A skill that is on already is left alone, so that it stays user-only if it is.
    const changing = isOwn ? [row] : this.#skillsIn(subjects).filter((skill) => this.#checked(skill) === !on);
    const made = { number: ++this.#switchCount, rows: changing.map(({ id }) => id), on };
    for (const id of made.rows) this.#unsaved.set(id, made);
    return made;
  }

  /** Shows the stored state again for the rows of one switch, unless a later switch has them. */
  settle(number: number): void {
    for (const [id, made] of this.#unsaved) if (made.number === number) this.#unsaved.delete(id);
  }

  get #currentFolding(): Map<string, boolean> {
    return this.#isFiltered ? this.#foldedInFilter : this.#folded;
  }

  /** Under a filter, the checkbox of a root or an extension stands for the matches in it. */
  #hasOwnSwitch(row: Row): boolean {
    return row.checked !== undefined && !(row.kind === "group" && this.#isFiltered);
  }

  #checked(row: Row): Line["checked"] {
    if (this.#hasOwnSwitch(row)) return this.#unsaved.get(row.id)?.on ?? row.checked;
    if (row.kind !== "group") return undefined;
    const states = new Set(this.#skillsIn([row]).map((skill) => this.#checked(skill)));
    states.delete(undefined);
    return states.size > 1 ? "mixed" : [...states][0];
  }

  /** The skills among and below `rows` that pass the filter, each once. */
  #skillsIn(rows: Row[]): Row[] {
    const skills = rows.flatMap((row) => (row.kind === "skill" ? row : this.#skillsIn(this.#childrenOf(row))));
    return [...new Set(skills)];
  }

  #childrenOf(parent?: Row): Row[] {
    const children = this.#children.get(parent?.id) ?? [];
    return this.#isFiltered ? children.filter(({ id }) => this.#matches.has(id)) : children;
  }

  #parentOf(row: Row): Row | undefined {
    return row.parent === undefined ? undefined : this.#rows.get(row.parent);
  }

  #depth(row: Row): number {
    const parent = this.#parentOf(row);
    return parent ? this.#depth(parent) + 1 : 0;
  }

  #addMatches(rows: Iterable<Row>): void {
    if (!this.#isFiltered) return;
    for (const row of rows) {
      if (row.kind === "group" || !hasWords(row, this.#words)) continue;
      for (let it: Row | undefined = row; it; it = this.#parentOf(it)) this.#matches.add(it.id);
    }
  }

  #layOut(): void {
    const withDescendants = (row: Row): Row[] =>
      this.#currentFolding.get(row.id) ? [row] : [row, ...this.#childrenOf(row).flatMap(withDescendants)];
    this.#shown = this.#childrenOf().flatMap(withDescendants);
  }
}

function hasWords({ label, note, description, states = [], agents = [] }: Row, words: string[]): boolean {
  const text = normalize([label, note, description].join(" "));
  const hasMark = (start: string) => [...states, ...agents].some((mark) => mark.startsWith(start));
  return words.every((word) => (word.startsWith("@") ? hasMark(word.slice(1)) : text.includes(word)));
}

function normalize(text: string): string {
  return text.normalize("NFKC").toLowerCase();
}
