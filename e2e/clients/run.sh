#!/usr/bin/env bash
# Lints the OpenAPI document of the given binary, generates a TypeScript client from it, and runs
# example.ts against its demo.
set -euo pipefail
binary=$(realpath "$1")
cd "$(dirname "$0")"
npm ci --no-audit --no-fund

scratch=$(mktemp -d)
PERKWALLET_DEMO=true PERKWALLET_LISTEN=127.0.0.1:0 PERKWALLET_DATABASE_URL="sqlite:$scratch/demo.db" PERKWALLET_SINK_ALLOW_CIDRS=127.0.0.0/8 \
  "$binary" serve >"$scratch/tour" 2>"$scratch/log" &
server=$!
trap 'kill $server; wait $server; rm -r "$scratch"' EXIT
until grep -q curl "$scratch/tour"; do
  kill -0 $server || { cat "$scratch/log" && exit 1; }
  sleep 0.1
done
eval "$(grep '^ *export ' "$scratch/tour")"

curl -sS --fail --create-dirs -o generated/openapi.json "$URL/openapi.json"
REDOCLY_TELEMETRY=off REDOCLY_SUPPRESS_UPDATE_NOTICE=true npx redocly lint --format=stylish generated/openapi.json
npx openapi-typescript generated/openapi.json --default-non-nullable=false -o generated/perkwallet.ts
# The package named typescript is version 5, the last whose API openapi-typescript can use.
node_modules/@typescript/native/bin/tsc
node example.ts
