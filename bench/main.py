"""termrisk's benchmarks. Each prints its medians as lines of JSON. Run them through run.sh."""
import argparse
from collections.abc import Callable

import commands
import stream
from race import race
from track import Track, open_track


def main() -> None:
    parts: dict[str, Callable[[Track], None]] = {
        "college": lambda track: race(track, 20_000, 28, args.runs, args.programs.split(",")),
        "system": lambda track: race(track, 200_000, 4, args.runs, args.programs.split(",")),
        "latency": lambda track: stream.latency(track, 20_000, 28),
        "shapes": lambda track: stream.measure_each(track, stream.SHAPES, args.runs),
        "sizes": lambda track: stream.measure_each(track, stream.SIZES, args.runs),
        "scale-out": stream.scale_out,
        "fit": lambda track: commands.fit(track, args.runs),
        "commands": commands.every_command,
    }
    parser = argparse.ArgumentParser(prog="bench/run.sh", description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="repeats to take each median of")
    parser.add_argument("--programs", default="termrisk,tuned,default", help="of the races")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; by default all")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"unknown part: {', '.join(unknown)}")
    with open_track() as track:
        for name in args.parts or parts:
            print(f"# {name}", flush=True)
            parts[name](track)


if __name__ == "__main__":
    main()
