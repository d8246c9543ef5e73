// Reads a command line of the grader. The page does that work itself, and not as a demo.

import assignment from "./assignment.json";

/** @import { Selection } from "./messages.js" */

const GRADER = /^(.*\/)?(auto)?grader\.py$/;
/** @type {Record<string, string>} */
const LISTS = {
  "-q": "questions", "--question": "questions",
  "-t": "checks", "--test": "checks",
  "-A": "names", "--assignment": "names",
};
const ALWAYS_SO = ["--public-only", "--no-graphics"];
const HELP = `usage: python grader.py [-q QUESTION] [-t CHECK]
       python grader.py pack

  -q, --question   grade only this question, as in -q ${assignment.questions[0].name}
  -t, --test       run only this check
  pack             download the zip that you hand in

This page has only the assignment ${assignment.name}. The grader's other commands and options are
for those who work on their own computer.`;

/**
 * Return what to do, or null if it is not the grader's command.
 * @param {string} command
 * @returns {{selection?: Selection, pack?: true, reply?: string, failed?: boolean} | null}
 */
export function readGraderCommand(command) {
  const all = command.replace(/(^|\s)#.*/, "").replace(/["']/g, "").trim().split(/\s+/);
  const start = all.slice(0, 2).findIndex((word) => GRADER.test(word));
  if (start < 0) return null;
  // "-qq1" and "--question=q1" are "-q q1".
  const words = all.slice(start + 1).flatMap((word) => word.match(/^(-[qtA]|--\w+(?==))=?(.+)/)?.slice(1) ?? word);
  if (words.includes("--help") || words.includes("-h")) return { reply: HELP, failed: false };

  /** @param {string} reason */
  const refusal = (reason) => ({ reply: `error: ${reason} (see python grader.py --help)`, failed: true });
  const action = ["pack", "grade"].includes(words[0]) ? words.shift() : "grade";
  /** @type {Record<string, string[]>} */
  const lists = { questions: [], checks: [], names: [] };
  while (words.length) {
    const [word] = words.splice(0, 1);
    if (ALWAYS_SO.includes(word)) continue;
    if (!Object.hasOwn(LISTS, word)) return refusal(`${word} does not work on this page`);
    if (!words.length) return refusal(`${word} needs a name after it`);
    lists[LISTS[word]].push(...words.splice(0, 1));
  }
  const { questions, checks, names } = lists;
  const other = names.find((name) => ![assignment.name, assignment.label].includes(name));
  if (other) return refusal(`this page has the assignment ${assignment.label}, and not ${other}`);
  return action === "pack" ? { pack: true } : { selection: { questions, checks } };
}
