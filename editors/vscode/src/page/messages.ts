/** What the extension and the view's page tell each other. */

/** One line of the Skills view. */
export interface Row {
  /** It is unique and stable, so that selection and folding outlive a change. */
  id: string;
  parent?: string;
  /** A `group` holds other rows, and a `remark` is only text. */
  kind: "group" | "skill" | "agent" | "remark";
  label: string;
  /** The state in a few words, such as why a skill is off. */
  note?: string;
  description?: string;
  tooltip?: string;
  tone?: "off" | "warning" | "error";
  /** The row's own switch. It is absent if the row has none, or if it cannot be changed from here. */
  checked?: boolean;
  /** What its listing costs the model. */
  tokens?: number;
  /** The ids of the agents that have the skill. */
  agents?: string[];
  /** What the filter finds after `@`, besides the agents. */
  states?: string[];
  /** The manifest's menus match on these. */
  tags?: string[];
  /** The command that a click or Enter runs. */
  command?: string;
  buttons?: Button[];
  startsFolded?: boolean;
}

export interface Button {
  command: string;
  label: string;
  /** The full name, for the tooltip and for screen readers. */
  title: string;
}

/** What a command acts on: the row that was clicked, and the skills that it or the selection stands for. */
export interface Target {
  row: string;
  skills: string[];
}

/** The difference between what the page shows and what it should show. */
export interface Update {
  type: "update";
  summary: string;
  /** The rows that are new or have changed. */
  rows: Row[];
  /** Every row's id, each parent before its children. It is absent if they are the same as before. */
  order?: string[];
}

export type ToPage =
  | Update
  /** The switch with this number has been saved or refused, and the rows show the outcome. */
  | { type: "settled"; number: number }
  | { type: "focusFilter" }
  | { type: "foldAll" };

export type FromPage =
  | { type: "ready" }
  | { type: "switch"; number: number; rows: string[]; on: boolean }
  | { type: "run"; command: string; target: Target };
