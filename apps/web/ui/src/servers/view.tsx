import "./servers.css";
import { Server } from "lucide-preact";
import type { View, ViewProps } from "../kit/index.ts";
import { ServerList } from "./list.tsx";
import { ServerPage } from "./server.tsx";

function ServersView({ rest }: ViewProps) {
  return rest ? <ServerPage key={rest} name={rest} /> : <ServerList />;
}

export const views: View[] = [{ name: "servers", title: "Servers", icon: Server, component: ServersView }];
