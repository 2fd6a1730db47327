#!/usr/bin/env bash
# Real Apache Kafka and Redis on loopback, for trying termrisk and for its tests.
#   servers.sh install                            Java, Maven and Redis from Debian's packages, if missing (as root)
#   servers.sh start DIR [KAFKA_PORT REDIS_PORT]  by default 9092 and 6379; DIR keeps data, logs and pids
#   servers.sh stop DIR
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")

install() {
  local missing=()
  command -v javac >/dev/null || missing+=(default-jdk-headless)
  command -v mvn >/dev/null || missing+=(maven)
  command -v redis-server >/dev/null || missing+=(redis-server)
  command -v ps >/dev/null || missing+=(procps)
  ((${#missing[@]})) || return 0
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
}

start() {
  local dir kafka_port=${2:-9092} redis_port=${3:-6379}
  mkdir -p "$1/redis"
  dir=$(readlink -f "$1")
  "$here/kafka.sh" start "$dir/kafka" "$kafka_port"
  redis-server --bind 127.0.0.1 --port "$redis_port" --dir "$dir/redis" --appendonly yes --save '' \
    --daemonize yes --pidfile "$dir/redis/pid" --logfile log
  for _ in $(seq 100); do
    if [[ -s $dir/redis/pid && $(redis-cli -p "$redis_port" ping 2>/dev/null) == PONG ]]; then
      echo "export TEST_KAFKA=127.0.0.1:$kafka_port TEST_REDIS=redis://127.0.0.1:$redis_port/0"
      return
    fi
    sleep 0.1
  done
  tail -5 "$dir/redis/log" >&2
  return 1
}

stop() {
  [[ ! -s $1/redis/pid ]] || kill "$(<"$1/redis/pid")"
  [[ ! -s $1/kafka/pid ]] || "$here/kafka.sh" stop "$1/kafka"
}

case ${1:-}:$# in
  install:1) install ;;
  start:2 | start:4) start "${@:2}" ;;
  stop:2) stop "$2" ;;
  *) sed -n '2,5s/^# //p' "$0" >&2 && exit 2 ;;
esac
