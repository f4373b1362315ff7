from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("tests.chaos.promises")


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack
