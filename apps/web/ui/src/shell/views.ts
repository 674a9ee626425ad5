import { Activity, BookOpen, MessageCircle, MoonStar, Route, Waypoints } from "lucide-preact";
import { ActivityView } from "../activity/view.tsx";
import { views as books } from "../books/view.tsx";
import { views as capabilities } from "../capabilities/view.tsx";
import { ChatView } from "../chat/view.tsx";
import { DreamsView } from "../dreams/view.tsx";
import { GraphView } from "../graph/view.tsx";
import { showsRepo } from "../kit/collection.ts";
import type { View } from "../kit/index.ts";
import { ReadView } from "../read/view.tsx";
import { views as servers } from "../servers/view.tsx";
import { TracesView } from "../traces/view.tsx";

const read: View = {
  name: "read",
  title: "Read",
  icon: BookOpen,
  component: ReadView,
  also: ["", "search", "log", "changes", "history", "edit", "problems", "agents"],
};

const graph: View = { name: "graph", title: "Graph", icon: Waypoints, component: GraphView };

/** The navigation, under its headings. A repository has only notes and docs. */
export const SECTIONS: Record<string, View[]> = showsRepo
  ? { Team: [read, graph] }
  : {
      Memory: [
        read,
        { name: "dreams", title: "Dreams", icon: MoonStar, component: DreamsView },
        graph,
        { name: "chat", title: "Chat", icon: MessageCircle, component: ChatView },
      ],
      Library: [...servers, ...books, ...capabilities],
      Calls: [
        { name: "traces", title: "Traces", icon: Route, component: TracesView },
        { name: "activity", title: "Activity", icon: Activity, component: ActivityView },
      ],
    };

/** The view that answers at a first path segment. */
export function viewAt(segment: string): View | undefined {
  return Object.values(SECTIONS)
    .flat()
    .find(({ name, also }) => name === segment || also?.includes(segment));
}
