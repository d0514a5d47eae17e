import { Readable } from "node:stream";
import MailComposer from "nodemailer/lib/mail-composer";
import { paced } from "../../base/async/slices.ts";
import { piecesOf } from "../../base/json/json-pieces.ts";
import type { Mailbox } from "./addresses.ts";

export interface Message {
  to: Mailbox[];
  cc: Mailbox[];
  /** In no header, unless the composed message's `keepBcc` is set. */
  bcc?: Mailbox[];
  replyTo?: Mailbox[];
  subject: string;
  /** The same for a message that is sent again, so that mailboxes keep it once. Default: a new one. */
  messageId?: string;
  text?: string;
  html?: string;
  attachments?: { name: string; mediaType: string; content: Buffer }[];
}

/** On all mail that we write, so that a trigger can tell it from what a person sent from the same account. */
export const OWN_HEADER = { name: "X-Palanca-Sent", value: "yes" };

/** Quoted-printable is easier on spam filters, but many times slower to write than base64. */
const MAX_QUOTED_LENGTH = 200_000;

const PIECE_BYTES = 64 * 1024;

function* bytePieces(bytes: Buffer) {
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) yield bytes.subarray(at, at + PIECE_BYTES);
}

/** The library encodes what it is given in one go, which for megabytes would hold up the server. */
function inPieces<Content extends string | Buffer | undefined>(content: Content): Content | Readable {
  if (!content || content.length <= MAX_QUOTED_LENGTH) return content;
  const pieces: Iterable<string | Buffer> = typeof content === "string" ? piecesOf(content) : bytePieces(content);
  return Readable.from(paced(pieces), { objectMode: false });
}

export const subjectLine = (subject: string) => subject.replace(/\p{Cc}+/gu, " ").trim();

/** Builds the MIME message, which can be read once. `references` are the Message-IDs of the thread that it answers, the latest last. */
export function compose({
  attachments = [],
  subject,
  ...message
}: Message & { from?: Mailbox; references?: string[] }) {
  const isLong = (message.text?.length ?? 0) + (message.html?.length ?? 0) > MAX_QUOTED_LENGTH;
  return new MailComposer({
    ...message,
    subject: subjectLine(subject),
    text: inPieces(message.text),
    html: inPieces(message.html),
    headers: { [OWN_HEADER.name]: OWN_HEADER.value },
    inReplyTo: message.references?.at(-1),
    textEncoding: isLong ? "base64" : undefined,
    attachments: attachments.map(({ name, mediaType, content }) => ({
      filename: name,
      content: inPieces(content),
      // Without a type, the file's name decides.
      contentType: /^(application\/octet-stream|multipart\/)/i.test(mediaType) ? undefined : mediaType,
      contentDisposition: "attachment",
    })),
    disableFileAccess: true,
    disableUrlAccess: true,
  }).compile();
}
