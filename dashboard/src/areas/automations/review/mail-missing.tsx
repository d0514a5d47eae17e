import { useActionQuery } from "../../../api/hooks.ts";
import { Notice } from "../../../ui/states.tsx";
import { useT } from "../strings.ts";

/** Without mail the run fails, and its owner cannot be mailed about that either. */
export function MailMissing() {
  const t = useT();
  const { data } = useActionQuery("mail.get", {}, { gcTime: 0 });
  if (!data || data.configured) return null;
  return (
    <Notice tone="warn" title={t("noMail")}>
      {t("noMailBody")}
    </Notice>
  );
}
