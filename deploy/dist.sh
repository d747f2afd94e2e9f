#!/usr/bin/env bash
# Builds a static archive in dist/ for each platform given as os/arch, with their checksums.
set -euo pipefail
cd "$(dirname "$0")/.."
version=${VERSION:-$(git describe --tags --always --dirty)}

rm -rf dist
for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  name=perkwallet_${version}_${os}_$arch
  mkdir -p "dist/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.version=$version" -o "dist/$name/" ./cmd/perkwallet
  cp -R README.md README.zh-CN.md CHANGELOG.md docs deploy "dist/$name"
  if [ "$os" = windows ]; then
    (cd dist && zip -qr "$name.zip" "$name")
  else
    tar -C dist -czf "dist/$name.tar.gz" "$name"
  fi
  rm -r "dist/${name:?}"
done
cd dist
shasum -a 256 perkwallet_* | tee SHA256SUMS
