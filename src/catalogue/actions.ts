import { auditActions } from "../accounts/audit-actions.ts";
import { tokenActions } from "../accounts/token-actions.ts";
import { userActions } from "../accounts/user-actions.ts";
import { agentActions } from "../agents/actions.ts";
import { approvalActions } from "../approvals/actions.ts";
import { appActions } from "../apps/actions.ts";
import { designActions } from "../automations/design-actions.ts";
import { switchActions } from "../automations/switch-actions.ts";
import { callActions } from "../calls/actions.ts";
import { creditActions } from "../calls/credit-actions.ts";
import { configActions } from "../config/actions.ts";
import { mailActions } from "../mail/actions.ts";
import { proposalActions } from "../proposals/actions.ts";
import { runActions } from "../runs/actions.ts";
import { scanActions } from "../scans/actions.ts";
import { secretActions } from "../secrets/actions.ts";
import { fileActions } from "../sessions/file-actions.ts";
import { sessionActions } from "../sessions/session-actions.ts";
import { skillActions } from "../skills/actions.ts";
import { tableActions } from "../tables/actions.ts";
import { teamActions } from "../teams/actions.ts";
import { toolActions } from "../tools/actions.ts";
import { importActions } from "../tools/import/actions.ts";
import { upstreamActions } from "../tools/mcp/actions.ts";
import { pythonActions } from "../tools/python/actions.ts";
import { toolTestActions } from "../tools/test-actions.ts";

/** Every action. Adding one here gives it an HTTP route, an MCP alias, a CLI command and a typed client call. */
export const ACTIONS = [
  ...toolActions,
  ...toolTestActions,
  ...pythonActions,
  ...importActions,
  ...upstreamActions,
  ...skillActions,
  ...callActions,
  ...agentActions,
  ...designActions,
  ...switchActions,
  ...runActions,
  ...proposalActions,
  ...approvalActions,
  ...scanActions,
  ...sessionActions,
  ...fileActions,
  ...tableActions,
  ...appActions,
  ...mailActions,
  ...configActions,
  ...creditActions,
  ...secretActions,
  ...tokenActions,
  ...userActions,
  ...teamActions,
  ...auditActions,
];
