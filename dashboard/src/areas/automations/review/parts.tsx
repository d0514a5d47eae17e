import "../automations.css";
import { Group } from "@mantine/core";
import { Fragment } from "react";
import type { OutputOf } from "../../../api/client.ts";
import { toJson } from "../../../api/json.ts";
import { formatDate } from "../../../i18n/format.ts";
import { Tag } from "../../../ui/status.tsx";
import { Visible } from "../../../ui/visible.tsx";
import { type Automation, inOrder, parentsOf, type Step } from "../design.ts";
import { useT } from "../strings.ts";
import { ICONS, nodeName, stepName, stepSubject } from "../words.ts";

export type Reach = OutputOf<"automations.review">["tools"];

export function KindIcon({ kind }: { kind: keyof typeof ICONS }) {
  const Icon = ICONS[kind];
  return (
    <span className="step-icon" data-kind={kind}>
      <Icon size={17} stroke={1.7} />
    </span>
  );
}

/** Who asked, and why in their own words. Nothing when it was the person. */
export function AskedBy({ asked: { token, reason } }: { asked: Automation["asked_by"] }) {
  const t = useT();
  if (!token) return null;
  return (
    <figure className="asked-by">
      <figcaption>{t("askedBy", { token })}</figcaption>
      <blockquote className="prose">{reason ? <Visible text={reason} /> : t("noReason")}</blockquote>
    </figure>
  );
}

/** In the schedule's own zone, so that they agree with its words. */
export function NextTimes({ times, timeZone }: { times: string[]; timeZone?: string }) {
  const t = useT();
  const second = times.some((at) => Date.parse(at) % 60_000) ? "2-digit" : undefined;
  const year = times.some((at) => new Date(at).getFullYear() !== new Date().getFullYear()) ? "numeric" : undefined;
  return (
    <ol className="next-times" aria-label={t("nextTimes")}>
      {times.map((at) => (
        <li key={at}>
          {formatDate(at, { weekday: "short", day: "numeric", month: "short", year, timeZone })}
          <b>{formatDate(at, { hour: "2-digit", minute: "2-digit", second, hourCycle: "h23", timeZone })}</b>
        </li>
      ))}
    </ol>
  );
}

/** These are said in the step's heading. Every other field is shown, so that a new one can never be hidden. */
const IN_HEADING = ["type", "node_idx", "from_idx", "when", "name", "agent", "tool", "skill"];

function StepFields({ step: { args = {}, ...step } }: { step: Step }) {
  const fields = [
    ...Object.entries(args).map(([name, value]) => [`args.${name}`, value] as const),
    ...Object.entries(step).filter(([name]) => !IN_HEADING.includes(name)),
  ];
  if (!fields.length) return null;
  return (
    <dl className="step-fields mono">
      {fields.map(([name, value]) => (
        <Fragment key={name}>
          <dt>
            <Visible text={name} />
          </dt>
          <dd>
            <Visible text={typeof value === "string" && value.trim() ? value : toJson(value)} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function StepList({ steps }: { steps: Step[] }) {
  const t = useT();
  return (
    <ol className="rows">
      {inOrder(steps).map((step) => (
        <li key={step.node_idx}>
          <KindIcon kind={step.type} />
          <div className="rows-text">
            <div>
              <b>
                <Visible text={stepName(step, t)} />
              </b>{" "}
              {step.when && step.when !== "success" && (
                <Tag tone={step.when === "failure" ? "bad" : "busy"}>{t(`when.${step.when}`)}</Tag>
              )}
              <small>
                {step.node_idx} · {stepSubject(step, t)} ·{" "}
                {t("after", {
                  names: parentsOf(step)
                    .map((parent) => nodeName(steps, parent, t))
                    .join(", "),
                })}
              </small>
            </div>
            <StepFields step={step} />
          </div>
        </li>
      ))}
    </ol>
  );
}

/** One row for each tool and set of rights, with those that can change things first. */
function grouped(tools: Reach) {
  const groups = new Map<string, Reach[number] & { nodes: number[] }>();
  for (const { node_idx, ...tool } of tools) {
    const key = toJson(tool);
    groups.set(key, { ...tool, node_idx, nodes: [...(groups.get(key)?.nodes ?? []), node_idx] });
  }
  return [...groups].sort(([, a], [, b]) => Number(a.read_only) - Number(b.read_only));
}

export function ToolsInReach({ tools, steps }: { tools: Reach; steps: Step[] }) {
  const t = useT();
  if (!tools.length) return <span className="muted">{t("noTools")}</span>;
  return (
    <ul className="rows">
      {grouped(tools).map(([key, { slug, agent, nodes, credits, read_only, approval, allow, hosts = [] }]) => (
        <li key={key}>
          <div className="rows-text">
            <div>
              <b className="mono">{slug}</b>
              <small>
                {agent
                  ? t("byAgent", { agent })
                  : t("byStep", {
                      step:
                        nodes.length > 3
                          ? t("steps", { count: nodes.length })
                          : nodes.map((node) => nodeName(steps, node, t)).join(", "),
                    })}
                {" · "}
                {t("credits", { count: credits })}
              </small>
              {allow && !allow.includes("*") && (
                <small>{allow.length ? t("allowed", { list: allow.join(", ") }) : t("asksWhere")}</small>
              )}
              {hosts.length > 0 && !hosts.includes("*") && (
                <small>{t("codeReaches", { list: hosts.join(", ") })}</small>
              )}
            </div>
          </div>
          <Group gap={6}>
            {(allow?.includes("*") || hosts.includes("*")) && <Tag tone="bad">{t("anywhere")}</Tag>}
            {approval && <Tag tone="accent">{t("asks")}</Tag>}
            <Tag tone={read_only ? "idle" : "warn"}>{t(read_only ? "reads" : "acts")}</Tag>
          </Group>
        </li>
      ))}
    </ul>
  );
}
