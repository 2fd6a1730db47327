#!/usr/bin/env bash
# Times the console of a running deployment of a simulated college of 200,000. It sends late grades, so never point it at a real one.
#   TERMRISK_CONSOLE_TOKEN=... console-latency.sh CONFIG URL PAST_TERM
set -euo pipefail
(($# == 3)) || { sed -n '2,3s/^# //p' "$0" >&2 && exit 2; }
config=$1 url=$2 term=$3
grep -q '^# A simulated college' "$config" || { echo "$config is not a simulated college's" >&2 && exit 1; }
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

get() { curl -sSf -o /dev/null -w '%{time_total}\n' -H "Authorization: Bearer $TERMRISK_CONSOLE_TOKEN" "$url$1"; }

summarise() {
  sort -n | awk -v name="$1" '{ms[NR] = 1000 * $1}
    END {printf "%s: median %.1f ms, 95th percentile %.1f ms, of %d\n", name, ms[int((NR + 1) / 2)], ms[int(0.95 * NR + 0.5)], NR}'
}

send_late_grades() {
  { echo student_id,term,course,grade && printf "%s,$term,LATE$RANDOM,F\n" "$@"; } >"$work/grades.csv"
  termrisk publish --data "$work" --config "$config" >/dev/null 2>&1
  until termrisk status --config "$config" --json | grep -q '"lag":0,'; do sleep 0.1; done
}

mapfile -t students < <(termrisk flags --config "$config" | tail -n +2 | cut -d, -f1 | shuf)
for pass in $(seq 0 9); do send_late_grades "${students[@]:3000*pass:3000}"; done # a term's worth of corrections
students=("${students[@]:0:500}")
for path in /console /api/v1; do
  for id in "${students[@]}"; do get "$path/student?id=$id"; done | summarise "$path/student"
done
for page in $(seq 0 199); do get "/console/flags?offset=$((50 * page))"; done | summarise /console/flags
for id in "${students[@]:0:40}"; do send_late_grades "$id" && get /console/flags; done | summarise "/console/flags, first after a change"
