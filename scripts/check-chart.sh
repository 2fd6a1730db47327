#!/usr/bin/env bash
# Checks the Helm chart and its alerts, and serves what it renders with the real binary.
#   eval "$(scripts/servers.sh start DIR)"; scripts/check-chart.sh
# It needs TEST_KAFKA and TEST_REDIS. A missing helm comes from conda-forge, and promtool from Debian.
set -euo pipefail

: "${TEST_KAFKA:?start servers with scripts/servers.sh}" "${TEST_REDIS:?start servers with scripts/servers.sh}"
cd "$(dirname "$(readlink -f "$0")")/.."
chart=charts/termrisk tools=${XDG_CACHE_HOME:-$HOME/.cache}/termrisk-tools work=$(mktemp -d) service=
trap '[[ -z $service ]] || kill "$service" 2>/dev/null; rm -rf "$work"' EXIT
PATH=$PATH:$tools/helm/bin:$tools/prometheus/usr/bin

fail() {
  echo "check-chart: $*" >&2
  exit 1
}

install_tools() {
  mkdir -p "$tools"
  command -v helm >/dev/null || micromamba create -y -q -p "$tools/helm" -c conda-forge kubernetes-helm
  command -v promtool >/dev/null && return
  # Unpacked, since installing it would start a server. Later Debians have promtool on its own.
  apt-cache show prometheus >/dev/null 2>&1 || apt-get update -qq
  local package=prometheus
  [[ -z $(apt-cache search --names-only '^promtool$') ]] || package=promtool
  (cd "$work" && apt-get download -qq "$package" && dpkg -x "$package"_*.deb "$tools/prometheus")
}

render() { helm template termrisk "$chart" "$@"; }

# body TEMPLATE KEY INDENT [HELM ARG...] prints what follows a template's last key.
body() { render --show-only "templates/$1" "${@:4}" | sed "1,/^ *$2:/d; s/^ \{$3\}//"; }

# has FILE TEXT...
has() {
  local text
  for text in "${@:2}"; do grep -qF -- "$text" "$1" || fail "$(basename "$1") lacks: $text"; done
}

# refuses TEXT HELM ARG...
refuses() {
  if render "${@:2}" >"$work/refusal" 2>&1; then fail "accepted: ${*:2}"; fi
  has "$work/refusal" "$1"
}

check_manifests() {
  helm lint --strict --quiet "$chart"
  render >"$work/default"
  has "$work/default" 'kind: PodDisruptionBudget' 'runAsNonRoot: true' 'readOnlyRootFilesystem: true' 'path: /readyz' 'path: /healthz' 'memory: 2Gi'
  if grep -E 'monitoring.coreos.com|--model' "$work/default"; then fail "the defaults need what a cluster may not have"; fi
  for values in full secure; do
    helm lint --strict --quiet "$chart" -f "$chart/ci/$values-values.yaml"
    render -f "$chart/ci/$values-values.yaml" >"$work/$values"
  done
  has "$work/full" 'kind: ServiceMonitor' 'kind: PrometheusRule' --model=/models/2025.json 'claimName: models' 'priorityClassName: high'
  has "$work/secure" 'secretRef: {name: "termrisk"}' 'mountPath: /etc/termrisk-secrets/kafka' 'secretName: "redis-user"' \
    'name: kafka-user' --model=/etc/termrisk-model/2025.json 'configMap: {name: "termrisk-models"}' 'secret: {name: "termrisk-tables"}'
  render -f "$chart/ci/full-values.yaml" --set config.anything.new=passes >"$work/passed"
  has "$work/passed" 'new: passes'
  [[ $(grep checksum/config "$work/full") != $(grep checksum/config "$work/passed") ]] || fail "a new configuration would not restart the pods"
}

check_refusals() {
  refuses replicaCount --set replicaCount=-1
  refuses replicas --set replicas=2
  refuses pullPolicy --set image.pullPolicy=Sometimes
  refuses port --set service.port=70000
  refuses existingSecrets --set existingSecrets=termrisk
  refuses brokers --set 'config.kafka.brokers={kafka}'
  refuses starts --set 'config.terms[0].id=2024-FA'
  refuses 'config.terms is missing' --set config.namespace=campus
  refuses 'no password' --set config.kafka.sasl.password=secret
  refuses 'no password' --set config.redis.url=redis://:secret@redis:6379
  refuses 'no password' --set 'configText=redis: {password: secret}'
  refuses 'no password or token' --set config.console.token=secret
  refuses 'not both' -f "$chart/ci/full-values.yaml" --set 'configText=namespace: campus'
  refuses 'at most one' --set model.text=x,model.path=/x
}

check_alerts() {
  promtool test rules "$chart/ci/alerts_test.yaml"
  body prometheusrule.yaml spec 2 -f "$chart/ci/full-values.yaml" --namespace advising >"$work/rules.yaml"
  has "$work/rules.yaml" 'namespace="advising"'
  promtool check rules "$chart/files/alerts.yaml" "$work/rules.yaml"
}

# start HELM ARG... serves the rendered configuration and model, on the test servers, until it is ready.
start() {
  export TERMRISK_NAMESPACE=chart$RANDOM$RANDOM
  local model=() address
  body configmap.yaml termrisk.yaml 4 "$@" >"$work/termrisk.yaml"
  if [[ $* == *model.text* ]]; then
    body model.yaml '"model.json"' 4 "$@" >"$work/rendered-model.json"
    model=(--model "$work/rendered-model.json")
  fi
  : >"$work/log"
  "$work/termrisk" serve --config "$work/termrisk.yaml" "${model[@]}" 2>>"$work/log" &
  service=$!
  for _ in $(seq 300); do
    address=$(sed -n 's/.*"listening","address":"\([^"]*\)".*/\1/p' "$work/log")
    if [[ $address ]] && curl -fs --noproxy '*' -o /dev/null "http://$address/readyz"; then return; fi
    kill -0 "$service" 2>/dev/null || break
    sleep 0.2
  done
  fail "not ready with: $* $(<"$work/log")"
}

stop() {
  kill "$service"
  wait "$service"
  service=
}

check_serving() {
  export TERMRISK_KAFKA_BROKERS=$TEST_KAFKA TERMRISK_REDIS_URL=$TEST_REDIS TERMRISK_HTTP_LISTEN=127.0.0.1:0
  go build -o "$work/termrisk" ./cmd/termrisk
  start
  stop
  TERMRISK_KAFKA_TOPICS_CHANGES=chart$RANDOM$RANDOM start -f "$chart/ci/full-values.yaml"
  stop

  # These servers have no TLS, so this one gets as far as its first secret.
  body configmap.yaml termrisk.yaml 4 -f "$chart/ci/secure-values.yaml" >"$work/termrisk.yaml"
  "$work/termrisk" status --config "$work/termrisk.yaml" 2>"$work/log" || true
  has "$work/log" 'redis.password_file must be the path of a readable file'

  "$work/termrisk" simulate --students 500 --seed 1 --out "$work/college" 2>/dev/null
  "$work/termrisk" fit --data "$work/college" --out "$work/model.json" >/dev/null 2>&1
  # As text, and as values, whose keys Helm sorts.
  { echo config: && sed 's/^/  /' "$work/college/termrisk.yaml"; } >"$work/values.yaml"
  for config in "--set-file=configText=$work/college/termrisk.yaml" "--values=$work/values.yaml"; do
    start "$config" --set-file "model.text=$work/model.json"
    "$work/termrisk" publish --data "$work/college" >/dev/null
    "$work/termrisk" open-term 2025-SP --config "$work/termrisk.yaml" --timeout 1m | tee -a "$work/runs"
    stop
  done
  [[ $(grep completed "$work/runs" | cut -d, -f1-6 | uniq -d) ]] || fail "the two ways to configure gave different runs"
}

install_tools
check_manifests
check_refusals
check_alerts
check_serving
echo "check-chart: ok"
