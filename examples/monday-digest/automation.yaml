type: automation
slug: monday-digest
name: Monday leads digest
trigger: { type: cron, cron: "0 9 * * 1", timezone: America/Santiago }
steps:
  - node_idx: 1
    from_idx: 0
    type: skill
    name: Enrich the leads
    skill: bulk-enrich
    args: { table_session: leads, tool: company-lookup, fields: [domain], output: leads.xlsx }
    # The skill can reach these and nothing else.
    table_ids: [leads]
    tool_ids: [company-lookup]
  - node_idx: 2
    from_idx: 1
    type: tool
    name: Mail the spreadsheet
    tool: send_email
    args:
      to: sales@example.com
      subject: This week's leads
      text: "Leads: {{ steps.1.output.rows }}. Failed lookups: {{ steps.1.output.failed }}; see the error column."
      # All steps of a run share one folder.
      attachments: [leads.xlsx]
