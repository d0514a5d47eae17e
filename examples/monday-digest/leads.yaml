type: table
slug: leads
columns:
  - { name: domain, type: text }
  - { name: stage, type: text }
  - { name: postcode, type: text }
# Added only when the table is created.
rows:
  - { domain: example.com, stage: new, postcode: "01234" }
  - { domain: example.org, stage: negotiating, postcode: "8320000" }
  - { domain: example.net, stage: stalled, postcode: "10115" }
