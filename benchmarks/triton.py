"""What a network costs through Triton, against the same call in this process."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.footage import FULL_HD
from benchmarks.meters import cpu_of_call, cpu_so_far
from benchmarks.run import Row, Run, milliseconds
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.inference.triton import TritonInference
from plumewatch.tube_builder.detector import MODEL, detector_inputs, detector_size
from tests.stack import servers


def one_call(run: Run) -> Iterator[Row]:
    random, bundle = np.random.default_rng(run.seed), Bundle()
    image = random.integers(256, size=(*detector_size(FULL_HD)[::-1], 3), dtype=np.uint8)
    calls = {
        MODEL: ({name: array[None] for name, array in detector_inputs(image, image).items()}, 30),
        bundle.verifier_model: ({"features": random.random((1, 30, 1024), np.float32)}, 300),
    }
    with servers.triton(run.scratch, bundle.path) as server:
        embedded, remote = OnnxInference(bundle), TritonInference(bundle, server.address)
        for model, (inputs, count) in calls.items():
            alone_s = cpu_of_call(partial(embedded.run, model, **inputs), count)
            remote.run(model, **inputs)
            before_s = cpu_so_far(server.child.pid)
            client_s = cpu_of_call(partial(remote.run, model, **inputs), count)
            server_s = (cpu_so_far(server.child.pid) - before_s) / count
            spent = map(milliseconds, (server_s, client_s, alone_s))
            result = "{} in Triton and {} in the caller, against {} embedded".format(*spent)
            yield Row(f"one call of `{model}`", result)
