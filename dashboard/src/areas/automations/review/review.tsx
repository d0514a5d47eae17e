import { Group } from "@mantine/core";
import { useActionQuery } from "../../../api/hooks.ts";
import { Section } from "../../../ui/page.tsx";
import { Loaded } from "../../../ui/states.tsx";
import { VersionDiff } from "../../../ui/version-diff.tsx";
import { type Design, designOf } from "../design.ts";
import { Graph } from "../graph/graph.tsx";
import { useT } from "../strings.ts";
import { triggerInWords } from "../words.ts";
import { MailMissing } from "./mail-missing.tsx";
import { KindIcon, NextTimes, type Reach, StepList, ToolsInReach } from "./parts.tsx";

interface Props {
  design: Design;
  review: { next_runs: string[]; tools: Reach };
  withGraph?: boolean;
}

/** All that a person needs in order to judge a design: on its preview page, in the inbox and at its switch. */
export function DesignReview({ design, review, withGraph }: Props) {
  const t = useT();
  const { trigger, steps, execution_mode, max_credits = 0 } = design;
  return (
    <>
      <Section title={t("whenItRuns")}>
        <Group gap={12} wrap="nowrap">
          <KindIcon kind={trigger.type} />
          <span>{triggerInWords(trigger, t)}</span>
        </Group>
        {review.next_runs.length > 0 && <NextTimes times={review.next_runs} timeZone={trigger.timezone} />}
      </Section>
      <Section title={t("reach")}>
        {review.tools.some(({ slug }) => slug === "send_email") && <MailMissing />}
        <ToolsInReach tools={review.tools} steps={steps} />
      </Section>
      <Section
        title={t("whatItDoes")}
        description={t("limits", { mode: t(`mode.${execution_mode}`), credits: t("credits", { count: max_credits }) })}
      >
        {withGraph && <Graph design={design} height={Math.min(440, 170 + steps.length * 90)} />}
        <StepList steps={steps} />
      </Section>
    </>
  );
}

export function ChangesSince({ automation, version, design }: { automation: string; version: number; design: Design }) {
  const t = useT();
  return (
    <Section title={t("sinceVersion", { version })}>
      <Loaded query={useActionQuery("automations.review", { automation, version })}>
        {(running) => <VersionDiff before={designOf(running.design)} after={design} />}
      </Loaded>
    </Section>
  );
}
