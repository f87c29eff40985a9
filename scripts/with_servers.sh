#!/usr/bin/env bash
# Runs a command beside a new PostgreSQL and a new S3 server, both on loopback, and then deletes them.
# Their addresses are in REPORTGEN_TEST_POSTGRES and REPORTGEN_TEST_S3. `make test-all` installs them.
# Where MariaDB is installed, one of those is started too, at REPORTGEN_TEST_MYSQL.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
postgres=$(dirname "$({ command -v initdb || true; ls /usr/lib/postgresql/*/bin/initdb 2>/dev/null || true; } | tail -1)")
folder=$(mktemp -d)

free_port() {
  python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

await_port() {
  for _ in $(seq 300); do
    (: > "/dev/tcp/127.0.0.1/$1") 2> /dev/null && break
    sleep 0.1
  done
}

# PostgreSQL refuses to run as root.
as_owner() (
  cd "$folder"
  if [ "$(id -u)" = 0 ]; then runuser -u nobody -- "$@"; else "$@"; fi
)

stop() {
  as_owner "$postgres/pg_ctl" stop --silent --pgdata database --mode immediate || true
  [ -z "${s3_process:-}" ] || kill "$s3_process"
  [ -z "${mysql_process:-}" ] || { kill "$mysql_process"; wait "$mysql_process" || true; }
  rm -rf "$folder"
}
trap stop EXIT

[ "$(id -u)" != 0 ] || chown nobody "$folder"
echo made-up-password > "$folder/password"
chmod 644 "$folder/password"
port=$(free_port)
as_owner "$postgres/initdb" --pgdata database --username tester --pwfile password --auth scram-sha-256 \
  --encoding UTF8 --no-locale --no-sync > /dev/null
as_owner "$postgres/pg_ctl" start --silent --wait --pgdata database --log database.log \
  --options "-c listen_addresses=127.0.0.1 -c port=$port -c unix_socket_directories= -c fsync=off"
export REPORTGEN_TEST_POSTGRES="postgresql://tester:made-up-password@127.0.0.1:$port/postgres"

rclone=$root/.venv/rclone/bin/rclone
if [ -x "$rclone" ]; then
  port=$(free_port)
  mkdir "$folder/buckets"
  "$rclone" serve s3 "$folder/buckets" --addr "127.0.0.1:$port" --config /dev/null \
    --auth-key made-up-key,made-up-secret --log-file "$folder/s3.log" &
  s3_process=$!
  await_port "$port"
  export REPORTGEN_TEST_S3="http://127.0.0.1:$port"
fi

if mariadbd=$(PATH=$PATH:/usr/sbin command -v mariadbd); then
  port=$(free_port)
  options=(--no-defaults --datadir="$folder/mysql" --user="$(id -un)" --skip-name-resolve)
  mariadb-install-db "${options[@]}" --skip-test-db > "$folder/mysql.log"
  cat > "$folder/mysql.sql" << 'SQL'
create database tests;
create user tester@'127.0.0.1' identified by 'made-up-password';
grant all on tests.* to tester@'127.0.0.1';
SQL
  "$mariadbd" "${options[@]}" --bind-address=127.0.0.1 --port="$port" --socket="$folder/mysql.socket" \
    --init-file="$folder/mysql.sql" 2>> "$folder/mysql.log" &
  mysql_process=$!
  await_port "$port"
  export REPORTGEN_TEST_MYSQL="mysql+pymysql://tester:made-up-password@127.0.0.1:$port/tests"
fi

"$@"
