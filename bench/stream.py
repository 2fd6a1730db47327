"""Measures termrisk's stream alone: other shapes of input, larger sizes, latency, idling and scaling out."""
import contextlib
import json
import random
import statistics
import tempfile
import threading
import time
from pathlib import Path

from confluent_kafka import Producer
from race import Figures, measure, report
from track import Track, await_run, cpu_seconds, run, running, running_redis

SHAPES: dict[str, tuple[object, ...]] = {
    "standard": (), "random keys": ("-random-keys",), "1 partition": ("-partitions", 1), "64 partitions": ("-partitions", 64),
    "one-record batches": ("-batch", 1, "-students", 4000), "zstd": ("-codec", "zstd"), "40-character ids": ("-id-length", 40),
    "extra fields": ("-extra",), "all rejects": ("-rejects",),
}
SIZES: dict[str, tuple[object, ...]] = {
    "20,000 students": (), "8 terms of history": ("-terms", 9), "200,000 students": ("-students", 200_000),
    "1,000,000 students, 1 meeting": ("-students", 1_000_000, "-meetings", 1),
}


def measure_each(track: Track, cases: dict[str, tuple[object, ...]], runs: int) -> None:
    for number, (name, options) in enumerate(cases.items()):
        workload = track.load(f"case{number}", *options)
        rows = [measure("termrisk", track, workload, "held" if "-rejects" in options else "completed")[0] for _ in range(runs)]
        report({"case": name, "events": workload.events}, [r | {"events_per_s": workload.events / r["catch_up_s"]} for r in rows])
        track.unload(workload)


def drizzle(track: Track, namespace: str, term: str, students: list[bytes], stop: threading.Event) -> None:
    """Sends 10,000 attendance marks a second about the open term."""
    producer, began, sent = Producer(track.settings | {"linger.ms": 5}), time.monotonic(), 0
    while not stop.wait(0.005):
        for sent in range(sent + 1, int((time.monotonic() - began) * 10_000) + 1):  # noqa: B020
            student = random.choice(students)
            producer.produce(f"{namespace}.attendance", b'{"student_id":"%s","term":"%s","course":"LIVE","meeting":"%d","status":"present"}'
                             % (student, term.encode(), sent // 20_000), student)
        producer.poll(0)
    producer.flush()


def latency(track: Track, students: int, meetings: int) -> None:
    """A late grade to its flag change under load, and then the cost of doing nothing."""
    workload = track.load("live", "-students", students, "-meetings", meetings)
    namespace, (last, term) = workload.namespace, workload.terms[-2:]
    track.reset(namespace)
    track.open_term(namespace, term)
    with tempfile.TemporaryDirectory() as folder, running_redis(Path(folder)) as redis:
        config = track.configure(workload, Path(folder), [redis])
        with running(Path(folder) / "service.log", *track.serve(config)) as service:
            with track.reader(f"{namespace}.risk.runs", service) as (runs, _):
                await_run(runs, term, service)
            scores = track.scores(namespace, service)
            nearest = sorted((k for k, s in scores.items() if not s["flagged"] and s["covariates"]["gpa"]), key=lambda k: -scores[k]["hazard"])
            stop, waits = threading.Event(), []
            load = threading.Thread(target=drizzle, args=(track, namespace, term, list(scores), stop))
            with track.reader(f"{namespace}.risk.changes", service) as (changes, _):
                while changes.consume(10_000, 1):
                    pass
                load.start()
                try:
                    for student in nearest[:600]:
                        time.sleep(random.uniform(0.02, 0.08))
                        grade = {"student_id": student.decode(), "term": last, "course": "LATE", "grade": "F", "credits": 60}
                        sent = time.monotonic()
                        track.producer.produce(f"{namespace}.grades", json.dumps(grade), student)
                        while not (m := changes.poll(0.2)) or m.key() != student:
                            assert time.monotonic() < sent + 30, "the flag did not change"
                        waits.append(1000 * (time.monotonic() - sent))
                finally:
                    stop.set()
                    load.join()
            track.settle(config)
            time.sleep(20)
            before = cpu_seconds(service), cpu_seconds(redis.process)
            time.sleep(30)
            report({"students": students, "late_grades": len(waits)}, [{
                "p50_ms": statistics.median(waits), "p99_ms": statistics.quantiles(waits, n=100)[98], "max_ms": max(waits),
                "idle_service_percent": (cpu_seconds(service) - before[0]) / 0.3, "idle_redis_percent": (cpu_seconds(redis.process) - before[1]) / 0.3}])
    track.unload(workload)


def scale_out(track: Track) -> None:
    """Three replicas on a Redis Cluster of three masters: each one's share of the CPU."""
    workload = track.load("wide", "-students", 100, "-meetings", 1, "-partitions", 6)
    track.unload(workload)
    track.reset(workload.namespace)
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        masters = [stack.enter_context(running_redis(folder / str(n), "--cluster-enabled", "yes")) for n in range(3)]
        run("redis-cli", "--cluster-yes", "--cluster", "create", *(f"127.0.0.1:{master.port}" for master in masters))
        time.sleep(3)
        config = track.configure(workload, folder, masters)
        replicas = [stack.enter_context(running(folder / "service.log", *track.serve(config))) for _ in range(3)]
        time.sleep(3)
        workload = track.load(workload.namespace, "-students", 200_000, "-meetings", 4, "-partitions", 6)
        run(track.termrisk, "open-term", workload.terms[-1], "--config", config)
        shares: Figures = {}
        for kind, used in (("replica_cpu", [cpu_seconds(r) for r in replicas]), ("master_cpu", [cpu_seconds(m.process) for m in masters]),
                           ("master_memory", [float(m.used_bytes()) for m in masters])):
            shares |= {f"{kind}_{n}": part / sum(used) for n, part in enumerate(sorted(used))}
        report({"events": workload.events}, [shares])
    track.unload(workload)
