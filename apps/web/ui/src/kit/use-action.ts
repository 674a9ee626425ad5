import { messageOf } from "@librarian/base/errors";
import { useState } from "preact/hooks";

export interface Action<Input extends unknown[]> {
  run: (...input: Input) => Promise<void>;
  busy: boolean;
  /** The message of the last run's failure. */
  error?: string;
}

/** An action that a person starts, with whether it is under way and how it failed. */
export function useAction<Input extends unknown[]>(work: (...input: Input) => Promise<unknown>): Action<Input> {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const run = async (...input: Input): Promise<void> => {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await work(...input);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: messageOf(error) });
    }
  };
  return { run, ...state };
}
