"""What every measurement needs: a real broker with workloads on it, Redis, and a program to watch from outside."""
import contextlib
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import redis
from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

HERE = Path(__file__).resolve().parent
FEEDS = ("enrolment", "grades", "attendance", "fees")
Record = dict[str, Any]


def free_port() -> int:
    """A free loopback port whose successor is free too."""
    while True:
        with socket.socket() as a, socket.socket() as b, contextlib.suppress(OSError):
            a.bind(("127.0.0.1", 0))
            b.bind(("127.0.0.1", a.getsockname()[1] + 1))
            return int(a.getsockname()[1])


def run(*command: object, cwd: Path | None = None) -> str:
    done = subprocess.run([str(c) for c in command], cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command}: {done.stderr}"
    return done.stdout


@contextlib.contextmanager
def running(log: Path, *command: object) -> Iterator[psutil.Popen]:
    with log.open("a") as out:
        process = psutil.Popen([str(c) for c in command], stdout=out, stderr=out)
        try:
            yield process
        except AssertionError:
            print(log.read_text()[-3000:], file=sys.stderr)
            raise
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()
            if psutil.wait_procs([process], timeout=40)[1]:
                process.kill()


def cpu_seconds(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:4]))


def peak_megabytes(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


@dataclass
class Redis:
    process: psutil.Popen
    port: int

    def used_bytes(self) -> int:
        info: Any = redis.Redis("127.0.0.1", self.port).info("memory")
        return int(info["used_memory"])


@contextlib.contextmanager
def running_redis(folder: Path, *settings: object) -> Iterator[Redis]:
    folder.mkdir(exist_ok=True)
    port = free_port()
    with running(folder / "redis.log", "redis-server", "--bind", "127.0.0.1", "--port", port, "--cluster-port", port + 1,
                 "--dir", folder, "--appendonly", "yes", "--save", "", *settings) as process:
        time.sleep(0.5)
        yield Redis(process, port)


@dataclass
class Workload:
    """A college in Kafka. Its last two terms are the ones that get opened."""
    namespace: str
    events: int
    facts: int
    terms: list[str]
    calendar: str


class Track:
    """A broker with workloads on it; `reset` leaves nothing but their input topics."""

    def __init__(self, home: Path, port: int) -> None:
        self.home, self.address = home, f"127.0.0.1:{port}"
        self.settings: dict[str, Any] = {"bootstrap.servers": self.address, "log_level": 0}
        self.admin, self.producer = AdminClient(self.settings), Producer(self.settings | {"linger.ms": 0})
        self.broker = psutil.Process(int((home / "kafka/pid").read_text()))
        self.generator, self.termrisk, self.model = home / "workload", home / "termrisk", home / "model.json"
        run("go", "build", "-buildvcs=false", "-o", self.generator, ".", cwd=HERE / "workload")
        run("go", "build", "-buildvcs=false", "-o", self.termrisk, "./cmd/termrisk", cwd=HERE.parent)
        run(self.generator, "-out", home / "training", "-students", 5000, "-meetings", 4)
        run(self.termrisk, "fit", "--data", home / "training", "--out", self.model)

    def load(self, namespace: str, *options: object) -> Workload:
        return Workload(namespace, **json.loads(run(self.generator, "-broker", self.address, "-namespace", namespace, *options)))

    def unload(self, workload: Workload) -> None:
        for future in self.admin.delete_topics([f"{workload.namespace}.{feed}" for feed in FEEDS]).values():
            future.result()

    def reset(self, namespace: str) -> None:
        while groups := [g.group_id for g in self.admin.list_consumer_groups().result().valid]:
            if any(f.exception() for f in self.admin.delete_consumer_groups(groups).values()):
                time.sleep(1)
        while extra := [t for t in self.admin.list_topics().topics if t.split(".")[-1] not in FEEDS and not t.startswith("__")]:
            for future in self.admin.delete_topics(extra).values():
                future.exception()
        for future in self.admin.create_topics([NewTopic(f"{namespace}.control", 1, 1)]).values():
            future.result()
        time.sleep(1)
        self.producer = Producer(self.settings | {"linger.ms": 0})

    def open_term(self, namespace: str, term: str) -> None:
        self.producer.produce(f"{namespace}.control", json.dumps({"action": "open_term", "term": term}))
        self.producer.flush()

    def configure(self, workload: Workload, folder: Path, masters: Sequence[Redis]) -> Path:
        addresses = [f"127.0.0.1:{master.port}" for master in masters]
        path = folder / "termrisk.yaml"
        path.write_text(f"""{workload.calendar}namespace: {workload.namespace}
kafka: {{brokers: ["{self.address}"]}}
redis: {{url: "redis://{addresses[0]}/0", cluster: {json.dumps(addresses if len(masters) > 1 else [])}}}
http: {{listen: "127.0.0.1:0"}}
""")
        return path

    def serve(self, config: Path) -> list[object]:
        return [self.termrisk, "serve", "--config", config, "--model", self.model]

    def settle(self, config: Path) -> Record:
        while (status := json.loads(run(self.termrisk, "status", "--config", config, "--json")))["lag"]:
            time.sleep(0.1)
        return dict(status)

    @contextlib.contextmanager
    def reader(self, topic: str, service: psutil.Popen) -> Iterator[tuple[Consumer, int]]:
        while not (found := self.admin.list_topics().topics.get(topic)) or not found.partitions:
            assert service.poll() is None, "the service ended"
            time.sleep(0.05)
        settings = {"group.id": "race", "enable.auto.commit": False, "enable.partition.eof": True, "fetch.wait.max.ms": 100,
                    "fetch.error.backoff.ms": 10}
        with contextlib.closing(Consumer(self.settings | settings)) as consumer:
            consumer.list_topics(topic)  # or librdkafka waits 500 ms for the leader
            consumer.assign([TopicPartition(topic, p, 0) for p in found.partitions])
            yield consumer, len(found.partitions)

    def scores(self, namespace: str, service: psutil.Popen) -> dict[bytes, Record]:
        latest: dict[bytes, bytes | None] = {}
        with self.reader(f"{namespace}.risk.scores", service) as (consumer, partitions):
            ended: set[int | None] = set()
            while len(ended) < partitions:
                for m in consumer.consume(10_000, 0.2):
                    if not (error := m.error()):
                        latest[m.key() or b""] = m.value()
                    elif error.code() == KafkaError._PARTITION_EOF:
                        ended.add(m.partition())
        return {key: json.loads(value) for key, value in latest.items() if value}


def await_run(consumer: Consumer, term: str, service: psutil.Popen, status: str = "completed") -> None:
    deadline = time.monotonic() + 900
    while time.monotonic() < deadline and service.poll() is None:
        if (m := consumer.poll(0.2)) and not m.error() and (record := json.loads(m.value() or ""))["term"] == term:
            assert record["status"] == status, record
            return
    raise AssertionError(f"no run for {term}")


@contextlib.contextmanager
def open_track() -> Iterator[Track]:
    kafka = HERE.parent / "scripts/kafka.sh"
    with tempfile.TemporaryDirectory() as folder:
        home, port = Path(folder), free_port()
        run(kafka, "start", home / "kafka", port)
        try:
            yield Track(home, port)
        finally:
            run(kafka, "stop", home / "kafka")
