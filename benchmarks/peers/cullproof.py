"""Some version of cullproof running `workloads`. It speaks the same line protocol as three.mjs."""

import json
import os
import sys
from importlib import import_module
from time import perf_counter


def main() -> None:
    sys.path.insert(0, sys.argv[1])
    os.environ["CULLPROOF_KERNELS"] = "numpy"
    workloads = import_module("benchmarks.workloads")
    for line in sys.stdin:
        request = json.loads(line)
        reply: list[tuple[float, int]] = []
        match request["call"]:
            case "load":
                work = getattr(workloads, request["name"])(*request["arguments"])
            case "run":
                for step in request["steps"]:
                    start, count = perf_counter(), work(step)
                    reply.append((perf_counter() - start, count))
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
