type: secret
name: SHOP_API_TOKEN
hosts: [shop.example.com]
---
type: tool
kind: http
slug: get-order
description: Looks up an order.
url: https://shop.example.com/v1/orders/:order
parameters:
  type: object
  properties:
    order: { type: string }
  required: [order]
auth: { type: bearer, token: { secret: SHOP_API_TOKEN } }
retry: { max_attempts: 3 }
---
# With no retry and no idempotent: true, a refund is never sent twice. Add both if the shop honours Idempotency-Key.
type: tool
kind: http
slug: refund-order
description: Pays back some or all of an order.
method: POST
url: https://shop.example.com/v1/orders/:order/refunds
parameters:
  type: object
  properties:
    order: { type: string }
    cents: { type: integer, minimum: 1 }
  required: [order, cents]
auth: { type: bearer, token: { secret: SHOP_API_TOKEN } }
