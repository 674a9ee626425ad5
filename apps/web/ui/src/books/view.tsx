import "./books.css";
import { Library } from "lucide-preact";
import type { View, ViewProps } from "../kit/index.ts";
import { Reader } from "./reader.tsx";
import { Shelves } from "./shelves.tsx";

function BooksView({ rest }: ViewProps) {
  return rest ? <Reader key={rest} id={rest} /> : <Shelves />;
}

export const views: View[] = [{ name: "books", title: "Books", icon: Library, component: BooksView }];
