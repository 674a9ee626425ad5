#!/usr/bin/env bash
# Installs the embedding runtime and the pinned default model into .tools/embeddings, for the tests of search by meaning.
set -euo pipefail
cd "$(dirname "$0")/../.."
bun --eval '
  const { checkEmbeddings, installEmbeddings, installedModel } = await import("./packages/search/src/install/index.ts");
  const folder = `${process.cwd()}/.tools/embeddings`;
  if ((await checkEmbeddings(folder)).status !== "ok" || !installedModel(folder)) {
    await installEmbeddings({ folder, environment: process.env, hub: process.env.HF_ENDPOINT, onStep: console.warn });
  }
' || echo "The embedding model could not be installed, so its tests will skip." >&2
