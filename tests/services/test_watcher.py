"""A folder behind an FTP server, with files as they really arrive."""

import os
import time
from datetime import UTC, datetime

import pytest

from plumewatch.ingest import watcher
from plumewatch.ingest.camera_clock import CameraClock
from plumewatch.ingest.watcher import WatchedFolder, Watcher
from plumewatch.runtime.faults import Unavailable
from tests.services.feeds import Rig
from tests.services.footage import CLEAR, stills


class Ftp:
    """Times are minutes since ten minutes ago."""

    def __init__(self, folder):
        self.folder, self.rig = folder, Rig(folder / ".spool", watch=".")
        self.bus = self.rig.bus
        self.start_s = int(time.time()) - 600
        self.restart()

    def restart(self):
        self.rig.restart()
        self.feed = self.rig.feed
        self.poll = Watcher(WatchedFolder(str(self.folder)), self.feed).poll

    def upload(self, minute, arrived=None, name=None, share=1.0, clock_s=0):
        stamp = datetime.fromtimestamp(self.start_s + 60 * minute + clock_s, UTC)
        path = self.folder / (name or f"{stamp:%Y-%m-%d/RIDGE_%Y%m%d_%H%M%S}.JPG")
        path.parent.mkdir(exist_ok=True)
        picture = stills(CLEAR)[minute % 12]
        path.write_bytes(picture[: int(share * len(picture))])
        os.utime(path, (0, self.start_s + 60 * (minute if arrived is None else arrived)))

    def minutes(self, pictures=None):
        self.poll()
        pictures = [event.picture for event in self.bus.events] if pictures is None else pictures
        return [round((picture.time_s - self.start_s) / 60, 2) for picture in pictures]


@pytest.fixture
def ftp(tmp_path):
    return Ftp(tmp_path)


def test_a_partial_file_waits_and_holds_up_no_other(ftp):
    ftp.upload(0, share=0.5)
    ftp.upload(1)
    assert ftp.minutes() == [1]
    ftp.upload(0, arrived=2)
    assert ftp.minutes() == [1, 0]
    assert ftp.feed.checkpoint.problem == ""


def test_a_file_that_is_never_finished_is_reported(ftp, monkeypatch):
    monkeypatch.setattr(watcher, "_UPLOAD_S", 0)
    ftp.upload(0, share=0.5, name="cut.jpg")
    assert ftp.minutes() == []
    assert "'cut.jpg': the image is damaged or cut short" in ftp.feed.checkpoint.problem


def test_one_file_overwritten_gives_each_picture_once(ftp):
    for minute in range(3):
        ftp.upload(minute, name="latest.jpg")
        ftp.poll()
    assert ftp.minutes() == [0, 1, 2]


def test_files_out_of_order_are_sorted_and_a_late_one_gets_its_own_past(ftp):
    for minute, arrived in ((3, 3), (0, 3.1), (1, 3.2), (4, 4)):
        ftp.upload(minute, arrived)
    assert ftp.minutes() == [0, 1, 3, 4]
    ftp.upload(2, arrived=4.5)
    ftp.upload(5)
    assert ftp.minutes() == [0, 1, 3, 4, 2, 5]
    late, present = ftp.bus.events[-2:]
    assert (ftp.minutes(late.history), ftp.minutes(present.history)) == ([0, 1], [0, 1, 3, 4])


def test_the_archive_and_stray_files_are_left_alone(ftp):
    ftp.upload(-600)
    for name in ("a.jpg.part", ".in.a.jpg", "Thumbs.db", ".trash/a.jpg"):
        ftp.upload(0, name=name)
    ftp.upload(1)
    assert ftp.minutes() == [1]
    assert len([path for path in ftp.folder.rglob("*") if path.is_file()]) == 6


def test_a_volumes_own_folders_are_not_entered(ftp, monkeypatch):
    def scandir(path):
        if path.name == "lost+found":
            raise PermissionError(13, "Permission denied", path)
        return unrestricted(path)

    for name in ("lost+found/a.jpg", "@eaDir/SYNOFILE_THUMB_M.jpg", "$RECYCLE.BIN/$R1.jpg"):
        ftp.upload(0, name=name)
    ftp.upload(1)
    with monkeypatch.context() as patch:
        unrestricted = os.scandir
        patch.setattr(os, "scandir", scandir)
        assert ftp.minutes() == [1]


def test_files_that_are_moved_into_a_subfolder_are_not_read_again(ftp):
    ftp.upload(-600, name="old.jpg")
    ftp.upload(0, name="new.jpg")
    ftp.poll()
    (ftp.folder / "archive").mkdir()
    for name in ("old.jpg", "new.jpg"):
        (ftp.folder / name).rename(ftp.folder / "archive" / name)
    ftp.upload(1)
    assert ftp.minutes() == [0, 1]


def test_a_share_that_is_briefly_empty_does_not_bring_its_archive_back(ftp, tmp_path_factory):
    ftp.upload(-600, name="old.jpg")
    ftp.poll()
    away = (ftp.folder / "old.jpg").rename(tmp_path_factory.mktemp("away") / "old.jpg")
    ftp.poll()
    away.rename(ftp.folder / "old.jpg")
    assert ftp.minutes() == []


def test_the_next_owner_goes_on_where_the_last_stopped(ftp):
    for minute in range(3):
        ftp.upload(minute)
    ftp.poll()
    ftp.upload(3)
    ftp.restart()
    assert ftp.minutes() == [0, 1, 2, 3]
    assert (ftp.bus.events[-1].frame, ftp.minutes(ftp.bus.events[-1].history)) == (3, [0, 1, 2])


def test_a_file_dated_in_the_future_hides_nothing_that_came_during_a_stop(ftp):
    ftp.upload(10**6, name="stray.jpg")
    ftp.poll()
    ftp.upload(0)
    ftp.poll()
    ftp.upload(1)
    ftp.restart()
    assert 1 in ftp.minutes()


def test_files_wait_out_an_outage(ftp, monkeypatch):
    def fail(*_):
        raise Unavailable("Kafka is down")

    ftp.upload(0)
    ftp.poll()
    ftp.upload(1)
    with monkeypatch.context() as outage, pytest.raises(Unavailable):
        outage.setattr(ftp.bus, "publish", fail)
        ftp.poll()
    assert ftp.minutes() == [0, 1]


@pytest.mark.parametrize("clock_s", [-8 * 3600, 10 * 3600, -20 * 365 * 86400])
def test_names_in_local_time_or_years_off_give_true_times(ftp, clock_s):
    for minute, arrived in ((0, 0), (2, 2), (1, 4)):
        ftp.upload(minute, arrived, clock_s=clock_s)
        ftp.poll()
    assert ftp.minutes() == [0, 2, 1]


def test_a_clock_reset_by_a_power_cut_is_followed_at_once(ftp):
    for minute, clock_s in enumerate((0, -20 * 365 * 86400, -20 * 365 * 86400, 0)):
        ftp.upload(minute, clock_s=clock_s)
        ftp.poll()
    assert ftp.minutes() == [0, 1, 2, 3]


def test_a_stopped_clock_does_not_blind_the_camera(ftp):
    for minute in range(5):
        ftp.upload(minute, name="20000101_000000.jpg")
        ftp.poll()
    assert ftp.minutes() == [0, 1, 2, 3, 4]


def test_a_clock_set_back_is_followed_but_a_long_backlog_is_not():
    set_back, backlog = CameraClock(0), CameraClock(0)
    for now_s in range(0, 1200, 30):
        set_back.observe(now_s - 3600, now_s)
        backlog.observe(3 * now_s - 3600, now_s)
    assert (set_back.offset_s, backlog.offset_s) == (3600, 0)


@pytest.mark.parametrize("clock_s", [-3600, -1800, 3600, -7 * 86400])
def test_daylight_saving_misdates_no_frame(ftp, clock_s):
    for minute in range(6):
        ftp.upload(minute, clock_s=clock_s if minute >= 2 else 0)
        ftp.poll()
        if minute == 1:
            ftp.restart()
    assert ftp.minutes() == [0, 1, 2, 3, 4, 5]


def test_a_clock_set_back_by_hand_misdates_one_frame(ftp):
    for minute in range(6):
        ftp.upload(minute, clock_s=-450 if minute >= 2 else 0)
        ftp.poll()
    assert ftp.minutes() == [0, 1, 2 - 7.5, 3, 4, 5]


def test_what_a_camera_owes_from_an_outage_is_not_taken_for_daylight_saving():
    clock = CameraClock(0)
    for stamped_s, arrived_s in ((0, 0), (7200, 7200), (3610, 7210), (3670, 7270), (3730, 7330)):
        clock.observe(stamped_s, arrived_s)
        assert clock.offset_s == 0


def test_linked_stills_are_read_and_a_link_to_the_latest_adds_nothing(ftp, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "a.jpg"
    ftp.upload(0, name="a.jpg")
    (ftp.folder / "a.jpg").rename(elsewhere)
    ftp.upload(1, name="b.jpg")
    for name, target in {
        "a": elsewhere,
        "latest": "b.jpg",
        "gone": "x",
        "loop": "loop.jpg",
    }.items():
        (ftp.folder / f"{name}.jpg").symlink_to(target)
    ftp.poll()
    pictures = [ftp.rig.store.get(event.picture.key) for event in ftp.bus.events]
    assert pictures == [stills(CLEAR)[1], stills(CLEAR)[0]]


def test_a_share_that_comes_back_empty_is_no_longer_unreachable(ftp):
    ftp.feed.report("it is not a folder", unreachable=True)
    ftp.poll()
    assert ftp.rig.states() == ["waiting"]
