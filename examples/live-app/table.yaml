type: table
slug: deals
columns:
  - { name: name, type: text }
  - { name: stage, type: text }
  - { name: amount, type: number }
  - { name: closes_on, type: date }
  - { name: postcode, type: text }
