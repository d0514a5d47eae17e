type: secret
name: SHOP_WEBHOOK_SECRET
hosts: [shop.example.com]
---
type: automation
slug: refund-approval
name: Refund requests
trigger:
  type: webhook
  hmac: { preset: standard_webhooks, secret: { secret: SHOP_WEBHOOK_SECRET } }
steps:
  - node_idx: 1
    from_idx: 0
    type: tool
    name: Look up the order
    tool: get-order
    args: { order: "{{ trigger.input.order }}" }
  # The message has every value that the refund will use. The customer's own words come last.
  - node_idx: 2
    from_idx: 1
    type: approval
    name: Ask a person
    message: |-
      Refund {{ trigger.input.cents }} of the {{ steps.1.output.body.total_cents }} cents paid for order {{ trigger.input.order }}?
      The customer wrote: {{ trigger.input.reason }}
  - node_idx: 3
    from_idx: 2
    type: tool
    name: Refund
    tool: refund-order
    args: { order: "{{ trigger.input.order }}", cents: "{{ trigger.input.cents }}" }
  - node_idx: 4
    from_idx: 2
    when: failure
    type: tool
    name: Tell support
    tool: send_email
    args:
      to: support@example.com
      subject: A refund was not approved
      text: "Order {{ trigger.input.order }}: {{ steps.2.error.message }}"
