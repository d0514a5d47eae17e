// What a chat's backend does with each message: node chat.mjs CUSTOMER_ID EMAIL MESSAGE
const { PALANCA_URL = "http://127.0.0.1:7420", CHAT_TOKEN } = process.env;

async function action(alias, args) {
  const response = await fetch(`${PALANCA_URL}/api/v1/${alias}`, {
    method: "POST",
    headers: { authorization: `Bearer ${CHAT_TOKEN}`, "content-type": "application/json" },
    body: JSON.stringify(args),
  });
  const answer = await response.json();
  if (answer.error) throw new Error(`${answer.error.message} ${answer.error.hint}`);
  return answer;
}

/** `contact` must come from your own sign-in, never from what the customer writes. */
async function reply(contact, message) {
  const session = `chat-${contact.id}`;
  let run = await action("agents.run", { agent: "sales-chat", session, context: { contact }, message });
  while (["queued", "running"].includes(run.status)) run = await action("runs.get", { run: run.id, wait_ms: 25_000 });
  return run.status === "waiting" ? "A colleague has to confirm this first." : run.output;
}

const [id, email, message] = process.argv.slice(2);
console.log(await reply({ id, email }, message));
