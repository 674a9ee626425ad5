import { CircleCheck, TriangleAlert, X } from "lucide-preact";
import { Button } from "./controls.tsx";
import { Store, useStore } from "./state/store.ts";

const shown = new Store<{ text: string; warning: boolean } | undefined>(undefined);

/** Says that something worked. With warnings, it stays until it is dismissed. */
export function toast(text: string, warnings: string[] = []): void {
  const message = { text: [text, ...warnings].join(" "), warning: warnings.length > 0 };
  shown.set(message);
  if (!message.warning) setTimeout(() => shown.value === message && shown.set(undefined), 5000);
}

export function Toasts() {
  const message = useStore(shown);
  return (
    <div class="toasts" role="status">
      {message && (
        <div class="toast">
          {message.warning ? <TriangleAlert size={16} /> : <CircleCheck size={16} />}
          <span>{message.text}</span>
          <Button small tone="quiet" icon={X} label="Dismiss" onClick={() => shown.set(undefined)} />
        </div>
      )}
    </div>
  );
}
