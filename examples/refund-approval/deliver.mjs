// Sends a signed delivery, as the shop would: node deliver.mjs WEBHOOK_URL DELIVERY_ID JSON
import { createHmac } from "node:crypto";

const [url, id, body] = process.argv.slice(2);
const key = Buffer.from(process.env.PALANCA_SECRET_SHOP_WEBHOOK_SECRET.replace(/^whsec_/, ""), "base64");
const timestamp = Math.floor(Date.now() / 1000);
const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");

const response = await fetch(url, {
  method: "POST",
  headers: {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  },
  body,
});
console.log(await response.text());
process.exitCode = response.ok ? 0 : 1;
