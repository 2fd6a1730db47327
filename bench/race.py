"""Times termrisk and Kafka Streams side by side on one broker, from outside.

catch-up: from launch, with the whole workload and a boundary waiting in Kafka, to that run's `completed` record.
start:    the same on 100 students; it is taken off the catch-up time before events/s is worked out.
boundary: on the idle service, from the next `open_term` to its `completed` record.
"""
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from track import HERE, Record, Track, Workload, await_run, cpu_seconds, peak_megabytes, run, running, running_redis

COMPARED = ("attendance", "gpa", "gpa_change", "months_in_arrears")
Figures = dict[str, float]


def measure(program: str, track: Track, workload: Workload, status: str = "completed") -> tuple[Figures, dict[bytes, Record]]:
    """The program is termrisk, or the peer's tuning: default or tuned."""
    namespace, (first, second) = workload.namespace, workload.terms[-2:]
    track.reset(namespace)
    track.open_term(namespace, first)
    with tempfile.TemporaryDirectory() as folder, running_redis(Path(folder)) as redis:
        state = Path(folder)
        config = track.configure(workload, state, [redis])
        command = track.serve(config) if program == "termrisk" else [HERE / "peer/run.sh", track.address, namespace, state, program]
        broker_before, launched = cpu_seconds(track.broker), time.monotonic()
        with running(state / "service.log", *command) as service:
            with track.reader(f"{namespace}.risk.runs", service) as (runs, _):
                await_run(runs, first, service, status)
                if status != "completed":  # a feed of rejects is done when they are all published
                    track.settle(config)
                figures = {"catch_up_s": time.monotonic() - launched, "service_cpu_s": cpu_seconds(service),
                           "redis_cpu_s": cpu_seconds(redis.process), "broker_cpu_s": cpu_seconds(track.broker) - broker_before}
                time.sleep(5)
                asked = time.monotonic()
                track.open_term(namespace, second)
                await_run(runs, second, service, status)
                figures["boundary_s"] = time.monotonic() - asked
            figures["peak_mb"] = peak_megabytes(service)
            scores = track.scores(namespace, service)
            if program == "termrisk":
                time.sleep(2)
                figures |= {"service_mb": figures["peak_mb"], "peak_mb": figures["peak_mb"] + peak_megabytes(redis.process),
                            "redis_bytes_a_fact": redis.used_bytes() / workload.facts}
            return figures, scores


def check_same_work(scores: dict[bytes, Record], first: dict[bytes, Record], students: int) -> None:
    assert len(scores) == students, f"{len(scores)} scores for {students} students"
    assert sum(s["flagged"] for s in scores.values()) == -(-15 * students // 100), "not 15% flagged"
    for key, score in scores.items():
        for name in COMPARED:
            a, b = score["covariates"].get(name), first[key]["covariates"].get(name)
            assert a == b or None not in (a, b) and abs(a - b) < 1e-4, f"{key!r}: {name} is {a} here and {b} in the first repeat"


def report(labels: Record, repeats: list[Figures]) -> None:
    """Prints the medians as one line of JSON."""
    print(json.dumps(labels | {k: round(statistics.median(r[k] for r in repeats), 3) for k in repeats[0]}), flush=True)


def race(track: Track, students: int, meetings: int, runs: int, programs: list[str]) -> None:
    small = track.load("small", "-students", 100, "-meetings", 4)
    full = track.load("full", "-students", students, "-meetings", meetings)
    run(HERE / "peer/run.sh", "build")
    measure(programs[0], track, full)  # warms the broker
    repeats: dict[str, list[Figures]] = {c: [] for c in programs}
    first: dict[bytes, Record] = {}
    for _ in range(runs):
        for program in programs:
            start = measure(program, track, small)[0]["catch_up_s"]
            figures, scores = measure(program, track, full)
            check_same_work(scores, first := first or scores, students)
            repeats[program].append(figures | {"start_s": start, "events_per_s": full.events / (figures["catch_up_s"] - start)})
            print(program, {k: round(v, 2) for k, v in repeats[program][-1].items()}, file=sys.stderr)
    for program, rows in repeats.items():
        report({"program": program, "students": students, "events": full.events}, rows)
    track.unload(small)
    track.unload(full)
