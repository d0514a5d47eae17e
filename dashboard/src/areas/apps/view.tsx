import "./apps.css";
import { Anchor, Group } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { call, client } from "../../api/client.ts";
import { useWholeList } from "../../api/hooks.ts";
import { Fold } from "../../kit/fields.tsx";
import { splitLines } from "../../ui/code-lines.tsx";
import { JsonField, readJson } from "../../ui/json-field.tsx";
import { JsonView } from "../../ui/json-view.tsx";
import { Section } from "../../ui/page.tsx";
import { ErrorAlert, Loading } from "../../ui/states.tsx";
import { Tag } from "../../ui/status.tsx";
import { Time } from "../../ui/time.tsx";
import { Drawing } from "./drawing.tsx";
import type { App } from "./editor.tsx";
import { useT } from "./strings.ts";

const WATCH_MS = 2000;

export function TableLinks({ app }: { app: App }) {
  return app.tables.map((table) => (
    <Anchor key={table} component={Link} to={`/tables/${table}`}>
      {table}
    </Anchor>
  ));
}

/** Runs the script, and again whenever one of its tables has a new revision. */
function useData({ id, version, tables: named }: App, paramsText: string) {
  const tables = useWholeList("tables.list", {}, { refetchInterval: WATCH_MS });
  const revisions = tables.data
    ?.filter(({ id, slug }) => named.includes(slug) || named.includes(id))
    .map(({ revision }) => revision);
  const params = readJson(paramsText);
  const query = useQuery({
    queryKey: ["app data", id, version, revisions, paramsText],
    enabled: !tables.isPending && !params.problem,
    placeholderData: keepPreviousData,
    gcTime: 0,
    async queryFn({ signal }) {
      const { data, truncated } = await call(
        "apps.run",
        { app: id, params: params.value as Record<string, unknown> },
        signal,
      );
      return {
        value: await client.output({ output: data, truncated }, { signal }),
        at: new Date().toISOString(),
      };
    },
  });
  return { data: query.data, error: query.error, watching: !tables.error };
}

export function View({ app }: { app: App }) {
  const t = useT();
  const [params, setParams] = useState("");
  const { data, error, watching } = useData(app, useDebouncedValue(params, 500)[0]);
  const line = Number(error?.details?.line);
  const culprit = splitLines(app.script)[line - 1];
  return (
    <div className="section">
      <Group gap="xs" fz={12.5} c="dimmed" mih={21}>
        {watching && !error && (
          <Tag tone="ok">
            <i className="dot" data-live /> {t("live")}
          </Tag>
        )}
        <TableLinks app={app} />
        {data && !error && (
          <span>
            {t("drawn")} <Time at={data.at} />
          </span>
        )}
      </Group>
      {error ? <ErrorAlert error={error} /> : data ? <Drawing app={app} data={data.value} /> : <Loading />}
      {culprit && (
        <Section title={t("line", { line })}>
          <JsonView label={t("line", { line })} value={culprit} />
        </Section>
      )}
      <Fold label={t("params")}>
        <JsonField
          label={t("params")}
          hideLabel
          description={t("paramsHelp")}
          minHeight={52}
          value={params}
          onChange={setParams}
        />
      </Fold>
    </div>
  );
}
