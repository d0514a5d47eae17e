import { Button, Checkbox, Group, Modal, Stack, Text } from "@mantine/core";
import { IconPlayerStopFilled, IconPlayerTrackNext } from "@tabler/icons-react";
import { useState } from "react";
import { useAction } from "../../api/hooks.ts";
import { confirm } from "../../ui/confirm.tsx";
import { JsonView } from "../../ui/json-view.tsx";
import { notifyError } from "../../ui/notify.tsx";
import { Loaded } from "../../ui/states.tsx";
import { useCall } from "../calls/detail.tsx";
import { useT } from "./strings.ts";

export function CancelButton({ run }: { run: string }) {
  const t = useT();
  const cancel = useAction("runs.cancel");
  async function ask() {
    if (
      await confirm({
        title: t("cancelTitle"),
        body: t("cancelBody"),
        action: t("cancelRun"),
        cancel: t("keepGoing"),
        danger: true,
      })
    )
      cancel.mutate({ run });
  }
  return (
    <Button variant="default" leftSection={<IconPlayerStopFilled size={15} />} loading={cancel.isPending} onClick={ask}>
      {t("cancelRun")}
    </Button>
  );
}

interface Interrupted {
  id: string;
  tool: string;
}

function InterruptedCall({ id, tool }: Interrupted) {
  const t = useT();
  return (
    <Stack gap={8}>
      <Loaded query={useCall(id)}>{({ args }) => <JsonView label={tool} value={args} />}</Loaded>
      <Checkbox value={id} label={t("sendAgain", { tool })} />
    </Stack>
  );
}

/** The server names the calls that a crash cut short. Each is sent again only once the person has ticked it. */
export function ResumeButton({ run }: { run: string }) {
  const t = useT();
  const [interrupted, setInterrupted] = useState<Interrupted[]>([]);
  const [ticked, setTicked] = useState<string[]>([]);
  const [restored, setRestored] = useState(false);
  const toTick = interrupted.length + Number(restored);
  function close() {
    setInterrupted([]);
    setRestored(false);
  }
  const action = useAction("runs.resume", { inline: true, onSuccess: close });
  const resume = (confirmed: string[]) =>
    action.mutate(
      { run, confirm: confirmed },
      {
        onError(error) {
          setTicked([]);
          setRestored(Boolean(error.details?.restored));
          if (error.details?.interrupted) setInterrupted(error.details.interrupted as Interrupted[]);
          else notifyError(error);
        },
      },
    );
  return (
    <>
      <Button
        leftSection={<IconPlayerTrackNext size={15} />}
        title={t("resumeHelp")}
        loading={action.isPending}
        onClick={() => resume([])}
      >
        {t("resume")}
      </Button>
      <Modal opened={toTick > 0} onClose={close} title={t("interrupted")} size={560}>
        <Text size="sm" c="dimmed" mb="md">
          {t(restored ? "restoredBody" : "interruptedBody")}
        </Text>
        <Checkbox.Group value={ticked} onChange={setTicked} aria-label={t("interrupted")}>
          <Stack gap="lg">
            {interrupted.map((call) => (
              <InterruptedCall key={call.id} {...call} />
            ))}
            {restored && <Checkbox value={run} label={t("notGoneOn")} />}
          </Stack>
        </Checkbox.Group>
        <Group justify="flex-end" gap="xs" mt="lg">
          <Button variant="default" onClick={close}>
            {t("cancel")}
          </Button>
          <Button disabled={ticked.length < toTick} loading={action.isPending} onClick={() => resume(ticked)}>
            {t("sendAndResume")}
          </Button>
        </Group>
      </Modal>
    </>
  );
}
