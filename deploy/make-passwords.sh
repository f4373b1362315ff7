#!/bin/sh
# Writes random passwords for docker-compose.yml to .env, in the current folder.
set -eu
umask 077
touch .env
for name in ADMIN_PASSWORD POSTGRES_PASSWORD S3_PASSWORD; do
  # The volumes remember the first ones, so none is ever replaced.
  if ! grep -q "^$name=" .env; then
    printf '\n%s=%s\n' "$name" "$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')" >>.env
  fi
done
echo "Sign in to the console and to Grafana as admin, with ADMIN_PASSWORD from .env"
