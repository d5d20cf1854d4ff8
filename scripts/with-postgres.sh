#!/usr/bin/env bash
# Runs a command with TEST_DATABASE_URL set to a throwaway cluster of Debian's PostgreSQL.
set -euo pipefail

binaries() { find /usr/lib/postgresql -maxdepth 3 -name initdb -printf '%h\n' 2>/dev/null | sort -V | tail -n 1 || true; }
if [[ -z $(binaries) ]]; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql >/dev/null
fi
bin=$(binaries)
folder=$(mktemp -d)
port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close() })')

# PostgreSQL refuses to run as root.
as_owner() (
  cd "$folder"
  if [[ $EUID == 0 ]]; then runuser -u postgres -- "$@"; else "$@"; fi
)
[[ $EUID == 0 ]] && chown postgres "$folder"
trap 'as_owner "$bin/pg_ctl" -D data -m immediate stop >/dev/null; rm -rf "$folder"' EXIT

as_owner "$bin/initdb" -D data -U postgres -A trust -E UTF8 --locale=C.UTF-8 >/dev/null
as_owner "$bin/pg_ctl" -D data -l log -o "-p $port -k $folder -c listen_addresses=127.0.0.1" start >/dev/null
TEST_DATABASE_URL="postgresql://postgres@127.0.0.1:$port/postgres" "$@"
