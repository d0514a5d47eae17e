type: secret
name: PAY_SECRET
hosts: [pay.example.com]
---
type: tool
kind: http
slug: create-payment-link
description: Makes a link at which this customer can pay for a plan. Call it once they have chosen.
method: POST
url: https://pay.example.com/v1/payment-links
# The model chooses a plan and a number of seats. The price is the payments API's to work out.
parameters:
  type: object
  properties:
    plan: { type: string, enum: [starter, team] }
    seats: { type: integer, minimum: 1, maximum: 50 }
  required: [plan, seats]
# Who pays comes from the chat's backend. The model neither sees these fields nor can set them.
body_fields:
  - { name: customer_id, source: context, field: contact.id, required: true }
  - { name: receipt_email, source: context, field: contact.email, required: true }
auth: { type: hmac, api_key: pk_example, secret: { secret: PAY_SECRET } }
# Each attempt is signed anew, and all carry one Idempotency-Key.
retry: { max_attempts: 3, delay_ms: 200 }
response:
  mapping: { url: url, total: total, currency: currency }
---
type: tool
kind: http
slug: list-payments
description: Lists this customer's payments, newest first.
url: https://pay.example.com/v1/customers/:customer/payments
path_params:
  - { name: customer, source: context, field: contact.id, required: true }
auth: { type: hmac, api_key: pk_example, secret: { secret: PAY_SECRET } }
# The model is shown only these fields.
response:
  mapping: { payments: "data[].{plan: plan, status: status, paid_at: paid_at}" }
