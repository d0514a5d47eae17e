import type { Dialect } from "./migrations/columns.ts";
import type { Queries, Work } from "./tables.ts";

/** Each process picks a random number below this as its id. */
export const MAX_SERVER = 2 ** 47;

export interface Peers {
  send(message: string): void;
  /** Sends a message if and when `tx` commits, even if this process dies at that moment. */
  sendWith(tx: Queries, message: string): Promise<void>;
  /** `missed` is called whenever messages may have been lost. */
  listen(receive: (message: string) => void, missed: () => void): void;
  /** False while messages cannot arrive. */
  readonly listening: boolean;
  /** False during an outage and just after it, when a live process may appear dead. */
  readonly settled: boolean;
}

/** The disk of a database that is on this machine. */
export interface Space {
  isFull(): boolean;
  /** How many bytes a large write may add. */
  room(inOneTransaction: boolean): number;
  /** A transaction that may use the space that is held in reserve. */
  transact<T>(work: Work<T>): Promise<T>;
  /** Refills the reserve, and returns the space that deletions freed to a disk that is low on it. */
  tidy(): Promise<void>;
}

/** Transactions, locks and signals, which differ between SQLite and Postgres. */
export interface Backend {
  dialect: Dialect;
  /** Transactions run in the order in which they were asked for, so each sees what those before it wrote. */
  keepsOrder: boolean;
  queries: Queries;
  /** `light` work is quick, and may be undone and run again along with other such work. */
  transact<T>(work: Work<T>, light?: boolean): Promise<T>;
  /** Says that a transaction which has not opened yet was given more to write, so that more may be on its way. */
  noteMoreWork?(): void;
  /** Makes other transactions that lock the same name wait until this one ends. */
  lock(tx: Queries, name: string): Promise<void>;
  /**
   * Runs `work` while no other process has the same name. It may wait for the network, which a transaction must not.
   * Within one process it excludes nothing.
   */
  exclusively<T>(name: string, work: () => Promise<T>): Promise<T>;
  /** Names this process among those that share the database. */
  server: number;
  /** Whether that process is still connected. */
  isAlive(server: number): Promise<boolean>;
  /** How many processes are connected, this one included. */
  countProcesses(): Promise<number>;
  /** Carries signals to and from the other processes, where there can be any. */
  peers?: Peers;
  space?: Space;
  copyBeforeMigration?(version: number): void;
  isUniqueViolation(error: unknown): boolean;
  close(): Promise<void>;
}
