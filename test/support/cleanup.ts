const steps = [];

/** Has `step` run when the tests are over: after each file under --parallel, and otherwise after the last. */
export function afterTests(step) {
  steps.push(step);
}

/** Runs the steps, the latest first. */
export async function cleanUp() {
  for (const step of steps.splice(0).reverse()) await step();
}
