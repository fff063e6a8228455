// JSON for evidence and answers.

/**
 * Equal values give equal text, so that a retry is the same query. Throws where JSON.stringify would
 * quietly say something else: it writes NaN as null, and a Map or a Promise as {}.
 */
export function toJson(value: unknown): string {
  if (value === undefined) throw new TypeError("JSON cannot hold undefined");
  return JSON.stringify(value, function (this: Record<string, unknown>, key, item: unknown) {
    const original = this[key];
    if (original instanceof Date) return original.toISOString(); // which throws for an invalid one
    return plain(item);
  });
}

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function plain(item: unknown): unknown {
  if (typeof item === "number" && !Number.isFinite(item)) throw new TypeError(`JSON cannot hold ${item}`);
  const kind = Object.prototype.toString.call(item).slice("[object ".length, -1);
  if (["String", "Number", "Boolean", "Null", "Undefined", "Array"].includes(kind)) return item;
  if (kind !== "Object") throw new TypeError(`JSON cannot hold this ${kind}`);
  return Object.fromEntries(Object.entries(item as object).sort(([a], [b]) => (a < b ? -1 : 1)));
}
