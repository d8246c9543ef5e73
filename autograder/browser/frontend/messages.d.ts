// What passes between the page, its Web Worker, and the Python of autograder/browser/.

/** What `describe` in site/contents.py makes. */
export interface Assignment {
  name: string;
  label: string;
  title: string;
  /** The text with which each of the student's files starts. */
  starts: Record<string, string>;
  partnerFile: string | null;
  questions: { name: string; title: string; checks: string[] }[];
  library: string[];
  viewFiles: string[];
}

export type Content = string | Uint8Array<ArrayBuffer>;
export type Contents = Record<string, Content>;
/** Bytes, as Python writes them in JSON. */
type Base64 = string;

// Tasks

/** The methods of `Session` in session.py: what each takes beside the files, and what it returns. */
export interface Tasks {
  warm_up: { options: { judge: boolean }; value: null };
  grade: { options: Required<Selection> & { losses: Record<number, Loss> }; value: Grade };
  run: { options: { command: string }; value: { failed: boolean; story: string } };
  pack: { options: object; value: { name: string; content: Base64; names: string[]; remarks: string[] } };
  read: { options: object; value: { texts: Record<string, string>; others: Record<string, Base64> } };
}

export type Task = keyof Tasks;

export type Order =
  | { kind: "start"; folder: string; mailbox: string | null }
  | { kind: "task"; task: Task; files: Contents; options: object }
  | { kind: "event"; event: string };

export type Outcome =
  | { kind: "done"; value: Tasks[Task]["value"] }
  | { kind: "refused"; reason: string }
  | { kind: "crashed"; reason: string };

/** What a task says while it runs. */
export type Report =
  | { kind: "printed"; text: string }
  | { kind: "verdict"; verdict: Verdict }
  | Alive
  | { kind: "frame"; frame: string }
  | { kind: "file"; name: string; content: Base64 }
  | { kind: "waiting" }
  | { kind: "whereabouts"; where: string; hasProgressed: boolean };

/** The part of `Host` in host.py that differs between a Web Worker and Node, and two hooks. */
export interface Host {
  post(message: string): void;
  wait(seconds: number): string | Promise<string>;
  print(text: string): void;
  tick(): void;
}

// Grading (see grading.py, limits.py and model/results.py)

/** What to grade. With neither list, it is everything. */
export interface Selection {
  questions?: string[];
  checks?: string[];
}

/** A sign of life from a check. `patience` is the seconds of silence after which it counts as lost. */
export interface Alive {
  kind: "alive";
  patience: number | null;
  worker?: number;
  frames?: unknown[];
}

export interface Loss {
  crashed: boolean;
  frames?: unknown[];
}

export interface Check {
  name: string;
  rule: string;
  title: string;
  status: "passed" | "failed" | "error" | "timeout" | "blocked";
  message: string;
  output: string;
  grids: Grids | null;
  not_written: string;
}

export interface Grids {
  expected: string[][];
  actual: string[][];
}

export interface Place {
  file: string;
  line: number;
  text: string;
  function: string;
}

export interface Verdict {
  question: string;
  check: Check;
  places: Place[];
  score: string;
}

export interface Grade {
  result: { partial: boolean; questions: { name: string; checks: Check[] }[] };
  score: string;
  scores: Record<string, string>;
  obstacles: Verdict[];
  notes: string[];
}
