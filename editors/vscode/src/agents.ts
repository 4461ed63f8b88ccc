/** Connecting agents, and saying where one does not obey the switches. */

import type { AgentId, AgentSync, StillIn } from "skillcar-client";
import { window, workspace } from "vscode";

import type { Folder } from "./folders.js";
import { confirm, inform, showDetails, warn } from "./messages.js";
import { counted, firstLines, listed, phrase } from "./wording.js";

/** The path of a copy in skillcar's own folder for a connection. */
const OWN_COPY = /[\\/]connected[\\/][0-9a-f]{16}[\\/]/;

/** The agents that are present, can be connected, and are not. */
export async function connectable(folder: Folder): Promise<AgentId[]> {
  const unconnected = folder.listing?.agents.filter(({ connected }) => !connected).map(({ id }) => id) ?? [];
  if (unconnected.length === 0) return [];
  const { agents } = await folder.call("agent/connect", { dryRun: true });
  return unconnected.filter((id) => agents.some((agent) => agent.id === id));
}

export async function pickAndConnect(folder: Folder): Promise<void> {
  const choices = (await connectable(folder)).map((id) => ({ label: namesOf(folder, [id]), id }));
  if (choices.length === 0) {
    inform("No agent on this machine is left to connect.");
    return;
  }
  const picked = await window.showQuickPick(choices, { title: "Make an agent obey this workspace's switches" });
  if (picked) await connect(folder, [picked.id]);
}

/** These are other tools' files, so the user first sees which of them would change. */
export async function connect(folder: Folder, agents: AgentId[], tracked?: true): Promise<void> {
  const trial = (await folder.call("agent/connect", { agents, tracked, dryRun: true })).agents;
  const [files, gaps] = [filesOf(trial), gapsOf(folder, trial)];
  const detail = [
    `In ${folder.name}, a connected agent has the skills that are on, and no others. Disconnecting takes every change back.`,
    tracked && "Files that git tracks are changed too.",
    files.length > 0 && `This writes:\n${firstLines(files)}`,
    gaps.length > 0 && `These gaps remain:\n${firstLines(gaps, 4)}`,
  ];
  if (!(await confirm(`Connect ${namesOf(folder, agents)}?`, phrase(detail, "\n\n"), "Connect"))) return;
  const result = await folder.call("agent/connect", { agents, tracked });
  await tell(folder, `Connected ${namesOf(folder, agents)}.`, result.agents);
}

export async function disconnect(folder: Folder, agents: AgentId[]): Promise<void> {
  const result = await folder.call("agent/disconnect", { agents });
  await tell(folder, `Disconnected ${namesOf(folder, agents)}.`, result.agents);
}

export async function sync(folder: Folder): Promise<void> {
  const { agents } = await folder.call("agent/sync");
  const ids = agents.map(({ id }) => id);
  await tell(folder, ids.length > 0 ? `Synced ${namesOf(folder, ids)}.` : "No agent is connected.", agents);
}

/** The texts name no skill, so that VS Code folds the warnings of a run of clicks into one. */
export function warnOfAgentsThatKeep(folder: Folder, kept: StillIn[]): void {
  if (kept.length === 0) return;
  const ids = [...new Set(kept.map(({ agent }) => agent))];
  const lines = kept.map(({ agent, references, detail }) => {
    return `${namesOf(folder, [agent])} still has ${listed(references)}: ${detail}`;
  });
  const isConnected = (id: AgentId) => folder.listing?.agents.some((agent) => agent.id === id && agent.connected);
  const offers = ids.every(isConnected) ? [] : [{ label: "Connect…", run: () => pickAndConnect(folder) }];
  warn(`What you switched off is still in ${namesOf(folder, ids)}.`, ...offers, showDetails(lines));
}

export function namesOf(folder: Folder, ids: AgentId[]): string {
  return listed(ids.map((id) => folder.listing?.agents.find((agent) => agent.id === id)?.name ?? id));
}

async function tell(folder: Folder, outcome: string, agents: AgentSync[]): Promise<void> {
  // The record of a connection is no part of the catalog, so no notification follows a change to it.
  await folder.refresh();
  const gaps = gapsOf(folder, agents);
  const notes = agents.flatMap(({ notes = [] }) => notes);
  const reloads = agents.map(({ id, reload }) => reload && `In a running ${namesOf(folder, [id])}: ${reload}.`);
  const text = phrase([outcome, ...reloads, gaps.length > 0 && `That leaves ${counted(gaps.length, "gap")}.`], " ");
  const details = [...gaps, ...notes];
  (gaps.length > 0 ? warn : inform)(text, ...(details.length > 0 ? [showDetails(details)] : []));
}

/** skillcar's own copies may be thousands, so they are only counted. */
function filesOf(agents: AgentSync[]): string[] {
  const files = [...new Set(agents.flatMap(({ files }) => files))];
  const others = files.filter((file) => !OWN_COPY.test(file)).map((file) => workspace.asRelativePath(file));
  const copies = files.length - others.length;
  return copies > 0 ? [...others, `${counted(copies, "item")} in skillcar's own folder`] : others;
}

function gapsOf(folder: Folder, agents: AgentSync[]): string[] {
  return agents.flatMap(({ id, gaps }) =>
    gaps.map(({ reference, detail }) => phrase([namesOf(folder, [id]), reference, detail], ": ")),
  );
}
