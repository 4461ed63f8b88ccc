/** Choosing, saving and removing profiles. */

import type { Profile } from "skillcar-client";
import { type QuickPickItem, QuickPickItemKind, window } from "vscode";

import { askUntilAccepted } from "./ask.js";
import type { Folder } from "./folders.js";
import { confirm, inform, warn, withoutIcons } from "./messages.js";
import { counted, phrase } from "./wording.js";

export async function chooseProfile(folder: Folder): Promise<void> {
  const { profiles, active } = await folder.call("profile/list");
  const choices: (QuickPickItem & { run?: () => Promise<void> })[] = [
    ...profiles.map((profile) => ({ ...choiceOf(profile, active), run: () => use(folder, profile.name) })),
    { label: "No profile", description: active ? undefined : "current", run: () => use(folder, undefined) },
    { label: "", kind: QuickPickItemKind.Separator },
    { label: "Save the skills that are on as a profile…", run: () => saveProfile(folder) },
  ];
  await (await window.showQuickPick(choices, { title: `The profile of ${folder.name}` }))?.run?.();
}

export function saveProfile(folder: Folder): Promise<void> {
  const box = { title: "Save a profile", prompt: "It will hold the skills that are on now." };
  return askUntilAccepted(box, async (typed) => {
    const profile = typed.trim();
    const { profiles } = await folder.call("profile/list");
    const exists = profiles.some(({ name }) => name.toLowerCase() === profile.toLowerCase());
    const detail = "Its skills will be those that are on now.";
    if (exists && !(await confirm(`Replace the profile ${profile}?`, detail, "Replace"))) return;
    await folder.call("profile/save", { profile });
    inform(`Saved the profile ${profile}.`, { label: "Use It", run: () => use(folder, profile) });
  });
}

export async function removeProfile(folder: Folder): Promise<void> {
  const { profiles, active } = await folder.call("profile/list");
  const choices = profiles.flatMap((profile) => {
    const { name, scope } = profile;
    return scope === "system" || scope === "systemDefaults" ? [] : { ...choiceOf(profile, active), name, scope };
  });
  if (choices.length === 0) {
    inform("There is no profile that you can remove.");
    return;
  }
  const picked = await window.showQuickPick(choices, { title: "Remove a profile" });
  if (!picked) return;
  const detail = `It is removed from the ${picked.scope} settings. No skill is deleted.`;
  if (await confirm(`Remove the profile ${picked.name}?`, detail, "Remove")) {
    await folder.call("profile/remove", { profile: picked.name, scope: picked.scope });
  }
}

async function use(folder: Folder, profile: string | undefined): Promise<void> {
  const { active } = await folder.call("profile/use", { profile });
  if (active && active.toLowerCase() !== profile?.toLowerCase()) {
    warn(`The choice is saved, but SKILLCAR_PROFILE keeps the profile ${active} active in this window.`);
  }
}

function choiceOf({ name, scope, skills, tokens }: Profile, active: string | undefined): QuickPickItem {
  const facts = [counted(skills, "skill"), `about ${counted(tokens, "token")}`, scope, name === active && "current"];
  return { label: withoutIcons(name), description: phrase(facts) };
}
