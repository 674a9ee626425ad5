// bunfig.toml has no setting for --parallel, so a bare `bun test` starts again with that flag.
// Any other command line is left as it was typed. Bun hides it from tests, so `ps` is asked.
if (!process.env.BUN_TEST_WORKER_ID) {
  const typed = await Bun.$`ps -o args= -p ${process.pid}`.nothrow().text();
  if (/^\S+ test$/.test(typed.trim())) process.execve(process.execPath, ["bun", "test", "--parallel=2"], process.env);
}
