/** What a checkbox does, and what is said when a switch does not have the effect asked for. */

import type { Api, Skill, Switch, WritableScope } from "skillcar-client";

import { inform, report, warn } from "./messages.js";
import type { Row } from "./rows.js";

export async function setSwitch(api: Api, { root, extension, skill }: Row, on: boolean): Promise<void> {
  const state = on ? "enabled" : "disabled";
  if (root) await api.call("root/update", { root: root.id, skillsEnabled: on });
  else if (extension) await api.call("extension/setActivation", { extension: extension.id, state, scope: "workspace" });
  else if (skill?.source.kind === "extension") await overrideInExtension(api, skill, state);
  else if (skill) await setInSettings(api, skill, state, "workspace");
}

/** Writes the exact reference, so that no namesake is hit. */
export async function setInSettings(api: Api, skill: Skill, state: Switch, scope: WritableScope): Promise<void> {
  const { skills, changed } = await api.call("settings/setSkills", {
    skills: [{ name: skill.reference, state }],
    scope,
  });
  const enabled = skills[0]?.matches[0]?.enabled;
  const hadEffect = state === "default" ? changed : enabled === (state === "enabled");
  if (!hadEffect) void warn(await explanation(api, skill));
}

/** Settings outrank an override, and are changed only if the user then asks. */
async function overrideInExtension(api: Api, skill: Skill, state: "enabled" | "disabled"): Promise<void> {
  const update = { skills: [{ name: skill.name, state }] };
  const operation = await api.call("extension/setState", { extension: skill.source.id ?? "", update });
  if ("accepted" in operation) return;
  for (const warning of operation.warnings ?? []) void warn(warning);
  if (operation.result?.resourceStates.skills[0]?.effectiveEnabled === (state === "enabled")) return;
  warn(`Saved, but settings decide. ${await explanation(api, skill)}`, "Change Workspace Settings")
    .then(async (chosen) => {
      if (chosen) await setInSettings(api, skill, state, "workspace");
    })
    .catch(report);
}

export async function explain(api: Api, skill: Skill): Promise<void> {
  void inform(await explanation(api, skill));
}

async function explanation(api: Api, { reference, path }: Skill): Promise<string> {
  const { candidates } = await api.call("catalog/explain", { name: reference });
  return `${reference}: ${candidates.find((candidate) => candidate.path === path)?.detail ?? "it is gone"}`;
}

/** The one switch over all roots, which leaves each root's own choice alone. */
export async function toggleRoots(api: Api): Promise<void> {
  const enabled = !(await api.call("root/list")).additionalRoots;
  const { additionalRoots } = await api.call("settings/setAdditionalRoots", { enabled });
  if (additionalRoots === enabled) void inform(`Skills from roots are ${enabled ? "on" : "off"} in all workspaces.`);
  else void warn("Roots stay off: the workspace or system settings set skills.additionalRoots to false.");
}
