#!/usr/bin/env bash
# Lints and type-checks the scripts and the style of the HTML report. It needs Node.js, which fetches both tools.
set -euo pipefail
cd "$(dirname "$0")/../src/report/html/page"

npx --yes --package @biomejs/biome@2.6.11 biome ci --error-on-warnings
npx --yes --package typescript@5.9.3 tsc
