type: provider
slug: sales-chat-model
provider_type: openai_compatible
base_url: http://localhost:11434/v1
---
type: agent
slug: sales-chat
name: Sales chat
model: { provider: sales-chat-model, name: llama3.1 }
tools: [create-payment-link, list-payments]
max_turns: 6
instructions: |
  You answer customers in a chat, briefly and in their language.
  There are two plans: starter, at 10 USD a seat each month, and team, at 25. There are no discounts.
  Once the customer has chosen a plan and a number of seats, make a payment link and give it to them with its total.
  Say that something is paid only when list-payments shows it.
