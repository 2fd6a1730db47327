"""Times the commands, and `fit` beside files.py."""
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from race import Figures, report
from track import HERE, Track, Workload, run, running, running_redis


def timed(*command: object) -> Figures:
    began = time.monotonic()
    with subprocess.Popen([str(c) for c in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return {"seconds": time.monotonic() - began, "peak_mb": usage.ru_maxrss / 1024}


def fit(track: Track, runs: int) -> None:
    folder = track.home / "college"
    run(track.generator, "-out", folder)
    programs = {"termrisk fit": (track.termrisk, "fit", "--data", folder, "--out", folder / "model.json"),
                   "files.py": (sys.executable, HERE / "files.py", folder)}
    repeats = [{name: timed(*command) for name, command in programs.items()} for _ in range(runs)]
    for name in programs:
        report({"program": name}, [both[name] for both in repeats])
    shutil.rmtree(folder)


def every_command(track: Track) -> None:
    for students in (100, 20_000, 200_000):
        with tempfile.TemporaryDirectory() as name, running_redis(Path(name)) as redis:
            data, model, termrisk = Path(name) / "college", Path(name) / "model.json", track.termrisk
            seconds = {"simulate": timed(termrisk, "simulate", "--students", students, "--seed", 1, "--out", data)}
            for command in (("table",), ("fit", "--out", model), ("score", "--model", model, "--term", "2024-FA"), ("predict", "--model", model)):
                seconds[str(command[0])] = timed(termrisk, *command, "--data", data)
            workload = Workload(f"commands{students}", 0, 0, [], (data / "termrisk.yaml").read_text())
            config = track.configure(workload, Path(name), [redis])
            seconds["publish"] = timed(termrisk, "publish", "--data", data, "--config", config)
            log = Path(name) / "service.log"
            for start in ("first start, to caught up", "restart, to scoring"):
                log.write_text("")
                began = time.monotonic()
                with running(log, termrisk, "serve", "--config", config, "--model", model) as service:
                    while "caught up" not in log.read_text():
                        assert service.poll() is None, "the service ended"
                        time.sleep(0.005)
                    seconds[start] = {"seconds": time.monotonic() - began}
                    seconds.setdefault("open-term", timed(termrisk, "open-term", "2024-FA", "--config", config))
                    seconds["status"] = timed(termrisk, "status", "--config", config)
            report({"students": students}, [{command: figures["seconds"] for command, figures in seconds.items()}])
            track.unload(workload)
