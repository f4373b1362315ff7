import os
from pathlib import Path

import pytest
import structlog
from hypothesis import settings

# On a busy machine, torch's spinning threads make the training tests ten times slower.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Not to standard output, where a server thread's line would land in a command's captured output.
structlog.configure(logger_factory=structlog.stdlib.LoggerFactory())

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """Labelled real footage, which is not part of the repository."""
    if "PLUMEWATCH_TEST_DATA" not in os.environ:
        pytest.skip("set PLUMEWATCH_TEST_DATA to a folder of labelled footage")
    return Path(os.environ["PLUMEWATCH_TEST_DATA"]).resolve()
