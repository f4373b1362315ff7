#!/bin/bash
# Installs Debian's Chromium, unless there is a `chromium` on PATH. Needs root or sudo to do so.
set -euo pipefail
if command -v chromium >/dev/null; then exit 0; fi

echo "installing chromium"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
[ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
"${apt[@]}" update
"${apt[@]}" install --yes --no-install-recommends chromium fonts-dejavu-core >/dev/null
