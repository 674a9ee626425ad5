#!/usr/bin/env bash
# Unpacks real PDFs from Debian's packages into .tools/pdfs, for the tests that hold our text against pdftotext's.
# The versions are the distribution's own: the tests ask pdftotext what each page holds, so any edition serves.
set -euo pipefail
packages=(debian-reference-en debian-reference-ja r-doc-pdf r-cran-rcpp)
tools="$(cd "$(dirname "$0")/../.." && pwd)/.tools"
mkdir -p "$tools/pdfs"
cd -P "$tools/pdfs"

skip() {
  echo "$1, so the tests on real PDFs will skip." >&2
  exit 0
}

command -v apt-get >/dev/null || skip "There is no apt-get"

# Only a root user, as in a CI container, has its package lists updated and pdftotext installed.
as_root() { [ "$(id -u)" = 0 ] && apt-get -qq "$@" >/dev/null; }

if ! command -v pdftotext >/dev/null; then
  { as_root update && as_root install -y --no-install-recommends poppler-utils; } ||
    skip "pdftotext (the package poppler-utils) is not installed"
fi
[ "$(cat installed 2>/dev/null)" = "${packages[*]}" ] && exit 0

rm -rf installed unpacked ./*.deb
echo "Fetching PDFs (about 15 MB)..." >&2
download() { apt-get -qq download "${packages[@]}" 2>/dev/null; }
download || { as_root update && download; } || skip "The packages ${packages[*]} could not be downloaded"
for package in ./*.deb; do dpkg-deb -x "$package" unpacked; done
find unpacked -type f -name '*.pdf' -exec cp {} . \;
rm -rf unpacked ./*.deb
echo "${packages[*]}" > installed
