type: secret
name: COMPANIES_KEY
hosts: [companies.example.com]
---
type: tool
kind: http
slug: company-lookup
description: Looks up a company by its web domain.
url: https://companies.example.com/v1/companies/:domain
parameters:
  type: object
  properties:
    domain: { type: string, description: Such as example.com }
  required: [domain]
auth: { type: api_key, key: { secret: COMPANIES_KEY } }
retry: { max_attempts: 3 }
# Each of these becomes a column of the spreadsheet.
response:
  mapping: { company: name, employees: metrics.employees }
