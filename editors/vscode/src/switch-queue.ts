/** Saves the view's switches in the order of the clicks. */

import { report } from "./messages.js";
import { flip, type Subject } from "./switches.js";

/** Clicks in one direction that came while an earlier one was being saved. One write serves them all. */
interface Batch {
  subjects: Subject[];
  on: boolean;
  saved: Promise<void>;
}

export class SwitchQueue {
  #lastSaved = Promise.resolve();
  /** The newest batch, until its turn comes. */
  #waiting: Batch | undefined;

  /** Resolves once the switch has been saved or refused. */
  add(subjects: Subject[], on: boolean): Promise<void> {
    if (this.#waiting?.on === on) {
      this.#waiting.subjects = this.#waiting.subjects.concat(subjects);
      return this.#waiting.saved;
    }
    const save = () => {
      if (this.#waiting === batch) this.#waiting = undefined;
      return flip(batch.subjects, on);
    };
    const batch: Batch = { subjects, on, saved: this.#lastSaved.then(save).catch(report) };
    this.#waiting = batch;
    return (this.#lastSaved = batch.saved);
  }
}
