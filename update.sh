#!/bin/sh
# Updates a clone: rebase, install, build, integrate. Its arguments go to `librarian integrate`.
set -eu

stop() {
  echo "update: $*" >&2
  exit 1
}

is_rebasing() {
  [ -d "$(git rev-parse --git-path rebase-merge)" ] || [ -d "$(git rev-parse --git-path rebase-apply)" ]
}

pull() {
  [ -e .git ] || stop "$root is not a Git clone. Install the newer package, then run \`librarian integrate\`."
  ! is_rebasing || stop "A rebase is under way in $root. Finish it, or run \`git rebase --abort\`."
  if ! git pull --rebase --autostash; then
    is_rebasing || stop "Stopped at step 1 of 4: \`git pull\` failed. Nothing has changed."
    git rebase --abort
    stop "Stopped at step 1 of 4: your commits conflict with the new ones. Nothing has changed. Run \`git pull --rebase --autostash\` and resolve them."
  fi
  # Git reports success even when the stashed changes no longer apply.
  [ -z "$(git ls-files --unmerged)" ] ||
    stop "Stopped at step 1 of 4: your uncommitted changes conflict with the new commits. They are also in \`git stash list\`. Resolve them (\`git status\`), then run this again."
}

# All of it is one function, because the pull may replace this file while the shell is reading it.
main() {
  case ${1:-} in -h | --help)
    echo "Usage: ./update.sh [options of \`librarian integrate\`]"
    echo "Rebases this clone with autostash, installs from the lockfile, builds and integrates."
    exit
    ;;
  esac
  root=$(CDPATH='' cd -P -- "$(dirname "$0")" && pwd)
  cd "$root"
  echo "1/4 Rebasing"
  pull
  . scripts/prepare.sh
  echo "2/4 Installing packages"
  (install_packages always) || stop "Stopped at step 2 of 4. Clients go on using the last build."
  echo "3/4 Building"
  (build) || stop "Stopped at step 3 of 4. Clients go on using the last build."
  echo "4/4 Integrating"
  scripts/librarian integrate "$@" || stop "Stopped at step 4 of 4. Correct what is named above, then run ./integrate.sh."
  echo "Librarian $(scripts/librarian --version) is ready. Restart your clients to use it."
  exit
}

main "$@"
