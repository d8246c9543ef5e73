// The type of assignment.json, which is written when the site is built.

import type { Assignment } from "./messages.js";

declare const assignment: Assignment;
export default assignment;
