// The student's files, kept in the browser's database as they are typed.
//
// A file is stored only once it is changed, so an untouched one follows a new version of the site.
// Whatever is replaced other than by typing goes among the earlier versions first.

import { openDB } from "idb";

/** @import { IDBPDatabase } from "idb" */
/** @import { Assignment, Content } from "./messages.js" */
/** @import { Change } from "./types.js" */

/** @typedef {{name: string, content: Content, start?: string}} Stored `start` is the stub that it was begun from */
/** @typedef {{name: string, content: Content, reason: string, time: number}} Version */
/** @typedef {{files: {key: string, value: Stored}, versions: {key: number, value: Version}}} Stores */
/** @typedef {IDBPDatabase<Stores>} Database */

/**
 * What `Work` tells its listeners. "change" is told when files change other than by `type`.
 * @typedef {{change: void, saving: void, saved: void, cleared: void, unsaved: unknown, clash: string}} Events
 */

const FORMAT = 1;
const MOST_VERSIONS = 100;
const CLEARING_MS = 500; // while a browser clears a database, it refuses to open it

/** @type {(a?: Content | null, b?: Content | null) => boolean} */
export const isSame = (a, b) => a === b || (a instanceof Uint8Array && b instanceof Uint8Array && !indexedDB.cmp(a, b));

export class Work {
  #events = new EventTarget();
  #name;
  #starts;
  #otherTabs;
  /** @type {Database | null} */
  #database = null;
  /** @type {Map<string, Stored>} each file as this tab last read or wrote it */
  #stored = new Map();
  /** @type {Map<string, Content | null>} newer content; null for a file that is deleted or back at its start */
  #unsaved = new Map();
  /** @type {Version[]} those that are still to be stored */
  #replaced = [];
  /** @type {Map<string, Content>} */
  #lastKept = new Map();
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** @param {Assignment} assignment */
  constructor({ name, starts }) {
    this.#name = `workspace ${name}`;
    this.#starts = new Map(Object.entries(starts));
    this.#otherTabs = new BroadcastChannel(this.#name);
    this.#otherTabs.onmessage = () => this.refresh();
  }

  /** @type {<Kind extends keyof Events>(kind: Kind, hear: (detail: Events[Kind]) => void, options?: {once: true}) => void} */
  on(kind, hear, options) {
    this.#events.addEventListener(kind, (event) => event instanceof CustomEvent && hear(event.detail), options);
  }

  get files() {
    /** @type {Map<string, Content>} */
    const files = new Map();
    for (const name of [...this.#starts.keys(), ...this.#stored.keys(), ...this.#unsaved.keys()]) {
      const content = this.content(name);
      if (content !== undefined) files.set(name, content);
    }
    return files;
  }

  get names() {
    return [...this.files.keys()];
  }

  /** The content of each file that is not as it was at the start. */
  get changed() {
    return new Map([...this.files].filter(([name, content]) => content !== this.#starts.get(name)));
  }

  get isSaved() {
    return !this.#unsaved.size && !this.#replaced.length;
  }

  /** @param {string} name */
  content(name) {
    const own = this.#unsaved.has(name) ? this.#unsaved.get(name) : this.#stored.get(name)?.content;
    return own ?? this.#starts.get(name);
  }

  /** The files that were begun from another starting version than this site's. */
  get outdated() {
    const records = [...this.#stored.values()];
    return records.filter(({ name, start }) => this.#starts.has(name) && start !== this.#starts.get(name))
      .map(({ name }) => name);
  }

  acceptNewStarts() {
    return this.#use(async (database) => {
      const { store, done } = database.transaction("files", "readwrite");
      for (const record of await store.getAll()) store.put({ ...record, start: this.#starts.get(record.name) });
      await done;
    }).then(() => this.refresh());
  }

  /** @type {(name: string, content: string) => void} */
  type(name, content) {
    this.#unsaved.set(name, content);
    this.#save();
  }

  /**
   * Set whole files; null removes one. Returns the changes that would undo this.
   * @param {Iterable<Change>} changes
   */
  replace(changes, reason = "") {
    /** @type {Map<string, Content | null>} */
    const undo = new Map();
    for (const [name, content] of changes) {
      const before = this.content(name);
      const isOwn = before !== undefined && before !== this.#starts.get(name);
      if (isOwn && !isSame(before, content)) this.#replaced.push(version(name, before, reason));
      undo.set(name, isOwn ? before : null);
      this.#unsaved.set(name, content);
    }
    this.#save();
    this.#tell("change");
    return undo;
  }

  /**
   * Put each Python file among the earlier versions, if it has changed since the last time.
   * @param {string} reason
   */
  keep(reason) {
    for (const [name, content] of this.files) {
      if (!name.endsWith(".py") || content === (this.#lastKept.get(name) ?? this.#starts.get(name))) continue;
      this.#lastKept.set(name, content);
      this.#replaced.push(version(name, content, reason));
    }
    if (!this.isSaved) this.#save();
  }

  /**
   * Put these contents among the earlier versions, and change no file.
   * @type {(files: [string, Content][], reason: string) => void}
   */
  keepAside(files, reason) {
    this.#replaced.push(...files.map(([name, content]) => version(name, content, reason)));
    this.#save();
  }

  /** Return the earlier versions, the newest first. */
  async versions() {
    const stored = await this.#use((database) => database.getAll("versions"));
    return [...(stored ?? []), ...this.#replaced].reverse();
  }

  /** Read what is stored: at the start, and whenever another tab may have written. */
  refresh() {
    return this.#use(async (database) => {
      const records = new Map((await database.getAll("files")).map((record) => [record.name, record]));
      // What this tab last saw of a file that it is about to write tells `#write` of a clash.
      for (const name of this.#unsaved.keys()) {
        const lastSeen = this.#stored.get(name);
        if (lastSeen) records.set(name, lastSeen);
        else records.delete(name);
      }
      /** @param {string} name */
      const differs = (name) => !isSame(records.get(name)?.content, this.#stored.get(name)?.content);
      const hasChanged = [...records.keys(), ...this.#stored.keys()].some(differs);
      this.#stored = records;
      if (hasChanged) this.#tell("change");
    });
  }

  #save() {
    this.#tell("saving");
    this.#use(async (database) => {
      if (this.isSaved) return;
      await this.#write(database);
      this.#otherTabs.postMessage("written");
      if (this.isSaved) this.#tell("saved");
    });
  }

  /** @param {Database} database */
  async #write(database) {
    const changes = new Map(this.#unsaved);
    const replaced = [...this.#replaced];
    const transaction = database.transaction(["files", "versions"], "readwrite", { durability: "strict" });
    const [files, versions] = [transaction.objectStore("files"), transaction.objectStore("versions")];
    /** @type {Map<string, Stored | null>} */
    const written = new Map();

    const writeAll = async () => {
      for (const earlier of replaced) await versions.add(earlier);
      for (const [name, content] of changes) {
        const found = await files.get(name);
        if (found && !isSame(found.content, this.#stored.get(name)?.content)) {
          await versions.add(version(name, found.content, "typed in another tab"));
          this.#tell("clash", name);
        }
        const isOwn = content !== null && content !== this.#starts.get(name);
        const record = isOwn ? { name, content, start: found ? found.start : this.#starts.get(name) } : null;
        written.set(name, record);
        await (record ? files.put(record) : files.delete(name));
      }
      for (const key of (await versions.getAllKeys()).slice(0, -MOST_VERSIONS)) await versions.delete(key);
    };
    await Promise.all([writeAll(), transaction.done]);

    this.#replaced.splice(0, replaced.length);
    for (const [name, record] of written) {
      if (record) this.#stored.set(name, record);
      else this.#stored.delete(name);
      if (this.#unsaved.get(name) === changes.get(name)) this.#unsaved.delete(name);
    }
  }

  /**
   * One use at a time. After a failure the database is opened anew, and the next key tries again.
   * @template T
   * @param {(database: Database) => Promise<T>} action
   */
  #use(action) {
    const outcome = this.#queue.then(async () => {
      try {
        this.#database ??= await this.#open();
        return await action(this.#database);
      } catch (error) {
        this.#database?.close();
        this.#database = null;
        this.#tell("unsaved", error);
      }
    });
    this.#queue = outcome;
    return outcome;
  }

  // The browser can clear its storage while the page is open. Then the only copy is in this tab.
  #open() {
    /** @param {Database} database */
    const upgrade = (database) => {
      createStores(database);
      this.#storeAgain();
    };
    const drop = () => {
      this.#database?.close();
      this.#database = null;
      setTimeout(() => this.refresh(), CLEARING_MS);
    };
    return openDB(this.#name, FORMAT, { upgrade, terminated: drop, blocking: drop });
  }

  #storeAgain() {
    if (!this.#stored.size) return;
    for (const { name, content } of this.#stored.values()) {
      if (!this.#unsaved.has(name)) this.#unsaved.set(name, content);
    }
    this.#tell("cleared");
    this.#save();
  }

  /** @type {<Kind extends keyof Events>(kind: Kind, detail?: Events[Kind]) => void} */
  #tell(kind, detail) {
    this.#events.dispatchEvent(new CustomEvent(kind, { detail }));
  }
}

/** @type {(name: string, content: Content, reason: string) => Version} */
const version = (name, content, reason) => ({ name, content, reason, time: Date.now() });

/** @param {Database} database */
function createStores(database) {
  database.createObjectStore("files", { keyPath: "name" });
  database.createObjectStore("versions", { autoIncrement: true });
}
