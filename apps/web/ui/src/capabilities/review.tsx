import { ShieldAlert, ShieldCheck, ShieldQuestionMark, User } from "lucide-preact";
import type { CapabilitySummary } from "../../../src/routes/capabilities.ts";
import { Badge, withQuery } from "../kit/index.ts";

type Reviewed = Pick<CapabilitySummary, "review">;

const STATES = {
  local: { tone: "neutral", icon: User, children: "Local" },
  unreviewed: { tone: "neutral", icon: ShieldQuestionMark, children: "Unreviewed" },
  reviewed: { tone: "good", icon: ShieldCheck, children: "Reviewed" },
  "review-required": { tone: "warn", icon: ShieldAlert, children: "Changed since review" },
} as const;

export function ReviewBadge({ review }: Reviewed) {
  return <Badge {...STATES[review]} />;
}

export const awaitsReview = ({ review }: Reviewed): boolean => review === "unreviewed" || review === "review-required";

export const capabilityHref = (id: string): string => `/capabilities/id/${id}`;

/** The address of one of a capability's files. `as` is "rendered" or "source". */
export const fileHref = (id: string, file: string, as?: string): string => withQuery(capabilityHref(id), { file, as });
