"""Sends a marked test straight to receivers, so that each one's answer is known at once."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from plumewatch.alarm_manager.notices.channels import open_channel, try_to_send
from plumewatch.alarm_manager.notices.notice import Notice, local_time
from plumewatch.alarm_manager.notices.outbox import new_id
from plumewatch.errors import InputError
from plumewatch.runtime.receivers import Receiver
from plumewatch.runtime.site import Site
from plumewatch.vision.drawing import with_box
from plumewatch.vision.encoding import jpeg


def run_drill(site: Site, receivers: list[Receiver]) -> Iterator[tuple[str, str]]:
    """Each receiver's name and what went wrong, which is empty if nothing did."""
    now_s = time.time()
    notice = Notice(
        type="drill",
        subject="drill",
        time_s=now_s,
        title="DRILL: this is only a test",
        lines=[
            "No fire has been seen. Plumewatch is checking that its notices reach you.",
            f"Sent {local_time(now_s, site.zone)}",
        ],
        link=site.notices.console_url,
    )
    card = with_box(np.full((360, 640, 3), 96, np.uint8), (240, 140, 400, 240), "DRILL: no fire")
    with ThreadPoolExecutor(16) as pool:
        problems = pool.map(partial(_send, notice, jpeg(card)), receivers)
        yield from zip((each.name for each in receivers), problems, strict=True)


def _send(notice: Notice, card: bytes, receiver: Receiver) -> str:
    try:
        channel = open_channel(receiver)
    except InputError as error:
        return str(error).removeprefix(f"receiver {receiver.name}: ")
    return try_to_send(channel, new_id(), notice, card if channel.takes_pictures else None)
