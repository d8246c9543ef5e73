// The handout's commands, and the line in which the student types others.

import { $, closestTo, element, withdraw } from "./dom.js";
import { readGraderCommand } from "./grader-command.js";
import { showPane } from "./panes.js";

/** @import { Demo } from "./demo.js" */
/** @import { FileActions } from "./file-actions.js" */
/** @import { Files } from "./files.js" */
/** @import { Grading } from "./grading.js" */

const listed = [...$("handout").querySelectorAll("button")].flatMap(({ dataset }) => dataset.command ?? []);

/** The handout's commands, other than the grader's. */
export const DEMOS = [...new Set(listed)].filter((command) => !readGraderCommand(command));

/** @param {{actions: FileActions, demo: Demo, files: Files, grading: Grading}} parts */
export function connectCommands({ actions, demo, files, grading }) {
  /**
   * Do what a command line does. The grader's commands become the page's own actions.
   * @param {string} command
   */
  function run(command) {
    const { pack, selection, reply, failed = false } = readGraderCommand(command) ?? {};
    if (pack) return actions.downloadZip();
    if (selection) return grading.grade(selection);
    showPane("demo");
    withdraw("files");
    if (!$("demo").contains(document.activeElement)) $("demo-tab").focus();
    return reply ? demo.reply(command, reply, failed) : demo.run(command);
  }

  for (const command of DEMOS) {
    const button = element("button", { ariaLabel: `Run ${command}`, onclick: () => run(command) }, "Run");
    $("demos").append(element("div", {}, element("code", {}, command), button));
    $("known-commands").append(element("option", { value: command }));
  }
  $("command").value = DEMOS[0] ?? `python ${files.current}`;
  $("command-form").onsubmit = (event) => {
    event.preventDefault();
    run($("command").value);
  };
  $("handout").onclick = (event) => {
    const { command, file } = closestTo(event, "[data-command], [data-file]")?.dataset ?? {};
    if (command || file) event.preventDefault();
    if (command) run(command);
    if (file) files.open(file);
  };
}
