import { CONTROL, FILES, type Frame, frameStart, HEAD_BYTES, NO_BYTES, readHead } from "../protocol.ts";
import { deno, type FileSystem } from "./runtime.ts";

// Every read and write blocks, so the process never returns to its event loop and no stale timer can fire.

const decoder = new TextDecoder();

function write(bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length; ) done += deno.stdout.writeSync(bytes.subarray(done));
}

function fill(bytes: Uint8Array, from: number): Uint8Array {
  for (let done = from; done < bytes.length; ) done += deno.stdin.readSync(bytes.subarray(done)) || deno.exit(0);
  return bytes;
}

/** One whole frame, head included. */
function readFrame(): Uint8Array {
  const head = fill(new Uint8Array(HEAD_BYTES), 0);
  const { jsonBytes, rawBytes } = readHead(head);
  const frame = new Uint8Array(HEAD_BYTES + jsonBytes + rawBytes);
  frame.set(head);
  return fill(frame, HEAD_BYTES);
}

/** What Python has yet to read. */
let unread: Uint8Array[] = [];

function receive(wanted: number): Frame {
  for (;;) {
    const frame = readFrame();
    const { channel, jsonBytes } = readHead(frame);
    const end = HEAD_BYTES + jsonBytes;
    if (channel === wanted)
      return { channel, json: decoder.decode(frame.subarray(HEAD_BYTES, end)), bytes: frame.subarray(end) };
    unread.push(frame);
  }
}

export function send(channel: number, message: object, bytes: Uint8Array = NO_BYTES): void {
  write(frameStart(channel, JSON.stringify(message), bytes.length));
  write(bytes);
}

/** Answers that came too late for the job before are dropped. */
export function nextCommand(): Frame {
  const command = receive(CONTROL);
  unread = [];
  return command;
}

export function askAboutFiles(question: object, bytes?: Uint8Array): Frame {
  send(FILES, question, bytes);
  return receive(FILES);
}

export function handToPython(task: Uint8Array): void {
  unread.push(frameStart(CONTROL, "null", task.length), task);
}

/** Python reaches the host through this device, and so needs no JavaScript object. */
export function addDevice(FS: FileSystem, beforeWrite: () => void): void {
  const device = FS.makedev(80, 0);
  FS.registerDevice(device, {
    write(_stream, heap, offset, length) {
      beforeWrite();
      write(new Uint8Array(heap.buffer, offset, length));
      return length;
    },
    read(_stream, heap, offset, length) {
      const next = unread.shift() ?? readFrame();
      if (next.length > length) unread.unshift(next.subarray(length));
      heap.set(next.subarray(0, length), offset);
      return Math.min(length, next.length);
    },
  });
  FS.mkdev("/dev/host", device);
}

/** Without recursion, because only the host limits the depth. */
function stringsIn(json: unknown): string[] {
  const values = new Set([json]);
  for (const value of values)
    if (typeof value === "object") for (const item of Object.values(value ?? {})) values.add(item);
  return [...values].filter((value) => typeof value === "string");
}

/** Python writes a call's arguments here, as JSON, and `use` gets the strings in them. */
export function addDraftsDevice(FS: FileSystem, use: (strings: string[]) => void): void {
  const device = FS.makedev(81, 0);
  FS.registerDevice(device, {
    write(_stream, heap, offset, length) {
      use(stringsIn(JSON.parse(decoder.decode(new Uint8Array(heap.buffer, offset, length)))));
      return length;
    },
    read: () => 0,
  });
  FS.mkdev("/dev/drafts", device);
}
