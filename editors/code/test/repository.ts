import path from "node:path";

/** The absolute path of a file in the repository. */
export function inRepository(...parts: string[]): string {
  return path.join(__dirname, "../../..", ...parts);
}
