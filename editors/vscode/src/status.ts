/** The status bar item: the profile, and how many skills are on, in the folder of the active editor. */

import { Disposable, StatusBarAlignment, window } from "vscode";

import type { Folders } from "./folders.js";
import { isOn, totals } from "./listing.js";
import { withoutIcons } from "./messages.js";
import { counted, phrase } from "./wording.js";

export function showStatus(folders: Folders): Disposable {
  const item = window.createStatusBarItem("status", StatusBarAlignment.Right);
  item.name = "Skills";
  const update = () => {
    const folder = folders.of(window.activeTextEditor?.document.uri);
    // A window with no skills has nothing to say.
    if (!folder?.listing?.skills.length) {
      item.hide();
      return;
    }
    const { profile, skills, writable } = folder.listing;
    item.text = `$(book) ${withoutIcons(phrase([profile, counted(skills.filter(isOn).length, "skill")]))}`;
    item.tooltip = `Skills of ${folder.name}: ${totals(skills)}`;
    item.command = writable
      ? { title: "Choose Profile", command: "skillcar.chooseProfile", arguments: [{ folder: folder.id }] }
      : "skillcar.skills.focus";
    item.show();
  };
  return Disposable.from(item, folders.onChanged(update), window.onDidChangeActiveTextEditor(update));
}
