/** Small pieces of English. */

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function listed(names: string[]): string {
  return new Intl.ListFormat("en").format(names);
}

/** Joins the parts that are present. */
export function phrase(parts: (string | false | undefined)[], separator = " · "): string {
  return parts.filter(Boolean).join(separator);
}

/** The first few lines, and how many more there are. */
export function firstLines(lines: string[], limit = 8): string {
  const rest = lines.length - limit;
  return phrase([...lines.slice(0, limit), rest > 0 && `and ${rest.toLocaleString("en")} more`], "\n");
}

/** A server's message without the clause that advises a terminal command, for which the editor has a button. */
export function withoutAdvice(message: string): string {
  return message.replace(/; (run )?`skillcar [^`]*`[^;.]*/g, "");
}

/** A server's message for a place that shows no Markdown. */
export function withoutBackticks(message: string): string {
  return message.replace(/`([^`]*)`/g, "“$1”");
}
