import { Archive, BadgeCheck, Bot, CircleDashed, Hourglass, PencilLine } from "lucide-preact";
import type { ConceptSummary } from "../../../src/routes/api-types.ts";
import { Badge } from "../kit/index.ts";

const TRUST = {
  "human-reviewed": {
    tone: "good",
    icon: BadgeCheck,
    text: "Human-reviewed",
    title: "A person has reviewed this version",
  },
  "machine-confirmed": {
    tone: "accent",
    icon: Bot,
    text: "Machine-confirmed",
    title: "Only software has checked this version",
  },
  unverified: { tone: "neutral", icon: CircleDashed, text: "Unverified", title: "Nobody has checked this version" },
} as const;

/** A concept's type, status, trust and staleness. `brief` leaves out what is usual, for a list. */
export function Badges({ concept, stale = [], brief }: { concept: ConceptSummary; stale?: string[]; brief?: boolean }) {
  const { text, ...trust } = TRUST[concept.trust];
  return (
    <>
      {concept.type && <Badge title="Type">{concept.type}</Badge>}
      {concept.status === "draft" && (
        <Badge tone="warn" icon={PencilLine}>
          Draft
        </Badge>
      )}
      {concept.status === "deprecated" && (
        <Badge tone="bad" icon={Archive}>
          Deprecated
        </Badge>
      )}
      {!brief && <Badge {...trust}>{text}</Badge>}
      {brief && concept.trust === "human-reviewed" && (
        <BadgeCheck size={15} class="reviewed" role="img" aria-label={text} />
      )}
      {stale.length > 0 && (
        <Badge tone="warn" icon={Hourglass} title={stale.join("; ")}>
          Stale
        </Badge>
      )}
    </>
  );
}
