import { type Provider, providerKind } from "../../agents/providers.ts";
import { type Issue, invalidInput, PalancaError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Draft } from "../draft.ts";
import { StoredType } from "./stored.ts";

/** A file's `type` says that it is a provider, so the provider's own type goes by another name there. */
class ProviderType extends StoredType<Provider, unknown> {
  protected override toFile({ type, ...rest }: Provider): JsonObject {
    return { provider_type: type, ...rest };
  }

  override plan({ provider_type: type, ...rest }: JsonObject, draft: Draft) {
    return super.plan({ ...rest, type }, draft).catch((error) => {
      if (!(error instanceof PalancaError && error.details?.issues)) throw error;
      const issues = error.details.issues as Issue[];
      throw invalidInput(issues.map((issue) => (issue.path === "type" ? { ...issue, path: "provider_type" } : issue)));
    });
  }
}

export const providerType = new ProviderType(providerKind);
