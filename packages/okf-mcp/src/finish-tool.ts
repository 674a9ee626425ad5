import { UserError } from "@librarian/base/errors";
import * as z from "zod";
import { privateTool } from "./private-tool.ts";

/** Ends the turn without another model request. The server holds its result back until the worker has ended. */
export const finishTool = privateTool({
  name: "finish",
  description: "End the task. Call it last, in the same reply as your edits.",
  input: {
    reply: z.string().trim().min(1),
    filed: z
      .array(z.object({ note: z.string(), into: z.array(z.string()) }))
      .optional()
      .describe("For each inbox note's path, the concepts that hold it"),
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
  async run({ reply, filed = [] }, { rules, failedWrites, step }) {
    step.summary = reply;
    // The model has not seen the results of its last reply. One refusal shows them to it.
    const failures = failedWrites.splice(0);
    if (failures.length > 0) {
      throw new UserError(`Not finished: ${failures.join(", ")} failed. Mend what is still undone, then finish again.`);
    }
    await rules.checkFinish?.(filed);
    return "Finished.";
  },
});
