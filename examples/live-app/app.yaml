type: app
slug: pipeline
title: Pipeline by stage
session: sales
tables: [deals]
script: |
  function run({ tables, params }) {
    const cents = new Map();
    for (const deal of tables.deals) {
      if (params.closes_by && deal.closes_on > params.closes_by) continue;
      cents.set(deal.stage, (cents.get(deal.stage) ?? 0) + Math.round(deal.amount * 100));
    }
    return [...cents].map(([stage, sum]) => ({ stage, total: sum / 100 })).sort((a, b) => b.total - a.total);
  }
view: { type: bar, x: stage, y: total }
