import socket
from contextlib import suppress
from fractions import Fraction

import av
import numpy as np
import pytest

from plumewatch.errors import InputError
from plumewatch.media import backlog
from plumewatch.media.decoder import Decoder
from plumewatch.media.pictures import (
    _unpack_clip,
    decode_lead_in,
    decode_picture,
    decode_preview,
    pack_clip,
)
from plumewatch.media.sources import open_source, open_video
from tests.media.footage import number_in, numbered, write_video


def read(path):
    problems = []
    with open_source(str(path), None, problems.append) as source:
        return list(source), problems


def numbers(frames):
    return [number_in(decode_picture(frame.picture)) for frame in frames]


def lead_in_numbers(frame):
    return [number_in(picture) for picture in decode_lead_in(frame.lead_in())]


@pytest.fixture
def fed(monkeypatch):
    """The serial of every packet that reaches a decoder."""
    serials, feed = [], Decoder.feed

    def counted(self, packet):
        serials.append(packet.serial)
        return feed(self, packet)

    monkeypatch.setattr(Decoder, "feed", counted)
    return serials


FORMATS = [
    ("libx264", "mp4"),
    ("libx264", "mov"),
    ("libx264", "mkv"),
    ("libx264", "avi"),
    ("libx264", "ts"),
    ("libx264", "h264"),
    ("libx265", "mp4"),
    ("libx265", "ts"),
    ("mpeg4", "avi"),
    ("mpeg4", "mp4"),
    ("mjpeg", "avi"),
    ("libvpx-vp9", "webm"),
]


@pytest.mark.parametrize(("codec", "suffix"), FORMATS)
def test_index_time_picture_and_lead_in_agree(tmp_path, codec, suffix):
    frames, problems = read(write_video(tmp_path / f"a.{suffix}", 160, 20, codec, gop=70))

    indices = [frame.index for frame in frames]
    assert not problems
    assert numbers(frames) == indices
    assert [frame.time_s for frame in frames] == pytest.approx([n / 20 for n in indices], abs=0.01)
    assert indices[0] == 0
    assert all(18 <= gap <= 45 for gap in np.diff([*indices, max(160, indices[-1] + 18)]))
    for frame in frames:
        assert lead_in_numbers(frame) == list(range(frame.index, -1, -2))[:30][::-1]


def test_frames_between_intra_frames_are_not_decoded(tmp_path, fed):
    frames, _ = read(write_video(tmp_path / "a.mp4", 400))
    assert [frame.index for frame in frames] == list(range(0, 400, 50))
    assert fed == [0, 50]


def test_a_long_gop_is_screened_often_at_first_then_every_ten_seconds(tmp_path):
    frames, _ = read(write_video(tmp_path / "a.mp4", 165, rate=5, gop=1000))
    assert [frame.time_s for frame in frames] == [0, 2, 4, 6, 8, 10, 20, 30, 32.8]
    assert lead_in_numbers(frames[6]) == list(range(86, 101))


def test_a_gop_too_long_to_keep_still_gives_pictures(tmp_path, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_PACKETS", 100)
    frames, problems = read(write_video(tmp_path / "a.mp4", 300, rate=5, gop=1000))
    assert numbers(frames)[-3:] == [200, 250, 299]
    assert frames[-1].lead_in is None
    assert not problems


def test_gradual_refresh_is_not_taken_for_intra_frames(tmp_path):
    path = write_video(tmp_path / "a.mp4", 200, b_frames=0, gop=30, params=":intra-refresh=1")
    frames, _ = read(path)
    assert numbers(frames) == [frame.index for frame in frames] == [0, 50, 100, 150]


@pytest.mark.parametrize(
    ("codec", "suffix"),
    [("libx264", "mp4"), ("libx264", "mkv"), ("libx264", "avi"), ("libx265", "mp4")],
)
def test_a_time_lapse_yields_every_frame_at_linear_cost(tmp_path, fed, codec, suffix):
    frames, _ = read(write_video(tmp_path / f"a.{suffix}", 70, Fraction(1, 60), codec, gop=50))
    assert len(fed) < 85
    assert numbers(frames) == list(range(70))
    assert [frame.time_s for frame in frames] == [60 * n for n in range(70)]
    assert all(frame.lead_in is None for frame in frames)


@pytest.mark.parametrize(("count", "expected"), [(1, [0]), (2, [0, 1]), (40, [0, 20, 39])])
def test_a_short_clip_gives_its_middle_and_last_frames(tmp_path, count, expected):
    assert numbers(read(write_video(tmp_path / "a.mp4", count))[0]) == expected


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_phone_rotation_is_applied_everywhere(tmp_path, quarter_turns):
    frames, _ = read(write_video(tmp_path / "a.mov", 20, rotation=90 * quarter_turns))
    for frame in frames:
        upright = np.rot90(numbered(frame.index), quarter_turns)
        *_, last = decode_lead_in(frame.lead_in())
        for picture in (decode_picture(frame.picture), last):
            assert np.abs(picture.astype(int) - upright).mean() < 8
        preview, size_wh = decode_preview(frame.picture)
        assert size_wh == upright.shape[1::-1]
        assert preview.shape == (320 * size_wh[1] // size_wh[0], 320)


def test_previews_of_intra_and_other_frames_are_equally_bright(tmp_path):
    frames, _ = read(write_video(tmp_path / "a.mp4", 20))
    darks = [decode_preview(frame.picture)[0][10, -10] for frame in frames]
    assert darks == pytest.approx([40] * 3, abs=2)


def test_a_variable_frame_rate_keeps_its_times(tmp_path):
    stamps = [*range(50), *range(50, 300, 5)]
    frames, _ = read(write_video(tmp_path / "a.mkv", 100, stamps=stamps, gop=25))
    assert len(frames) > 5
    assert [frame.time_s for frame in frames] == [stamps[n] / 25 for n in numbers(frames)]


def test_time_goes_on_through_a_clock_reset_and_a_change_of_size(tmp_path):
    before = write_video(tmp_path / "a.ts", 100).read_bytes()
    after = write_video(tmp_path / "b.ts", 110, first=100, size_wh=(384, 128)).read_bytes()
    with open_video(before + after, lambda _: None) as source:
        frames = list(source)
    assert numbers(frames) == [0, 50, 100, 150, 200]
    assert [frame.time_s for frame in frames] == pytest.approx([0, 2, 4, 6, 8])
    assert decode_preview(frames[3].picture)[1] == (384, 128)
    assert {picture.shape for picture in decode_lead_in(frames[3].lead_in())} == {(128, 384, 3)}


def test_frames_that_an_editor_trimmed_away_do_not_count(tmp_path):
    frames, _ = read(write_video(tmp_path / "a.mp4", 150, stamps=range(-10, 140)))
    assert [frame.index for frame in frames] == [0, 40, 90]
    assert numbers(frames) == [10, 50, 100]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts"])
def test_a_recording_cut_short_is_read_and_reported(tmp_path, suffix):
    options = {"movflags": "faststart"} if suffix == "mp4" else {}
    path = write_video(tmp_path / f"a.{suffix}", 400, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3 | 1])
    frames, problems = read(path)
    assert numbers(frames[:4]) == [0, 50, 100, 150]
    assert "cut short" in problems[-1]


def test_an_mp4_cut_before_its_index_says_so(tmp_path):
    data = write_video(tmp_path / "a.mp4", 100).read_bytes()
    with pytest.raises(InputError, match="cut short"):
        open_video(data[: len(data) // 2], print)


@pytest.mark.parametrize("codec", ["libx264", "mjpeg"])
def test_a_damaged_intra_frame_is_refused(tmp_path, codec):
    clip = _unpack_clip(read(write_video(tmp_path / "a.avi", 1, codec=codec))[0][0].picture)
    clip.packets[0].data = clip.packets[0].data[:-2000]
    with pytest.raises(InputError, match="damaged"):
        decode_preview(pack_clip(clip))


def test_the_name_of_a_file_does_not_matter(tmp_path):
    path = write_video(tmp_path / "a.mp4", 110).rename(tmp_path / "crête nord: 100%d.JPG")
    assert numbers(read(path)[0]) == [0, 50, 100]


def test_a_playlist_opens_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "private.ts", 10)
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        for text in (
            hls.format(url),
            hls.format("private.ts"),
            "\ufeff" + hls.format(url).replace("\n", "\r\n"),
            "ffconcat version 1.0\nfile private.ts",
            f'<?xml version="1.0"?><MPD profiles="urn:mpeg:dash"><BaseURL>{url}</BaseURL></MPD>',
            f"v=0\nc=IN IP4 127.0.0.1\nm=video {server.getsockname()[1]} RTP/AVP 96\n",
        ):
            (tmp_path / "list.m3u8").write_bytes(text.encode())
            with pytest.raises(InputError, match="playlist"):
                open_video(text.encode(), print)
            with pytest.raises(InputError, match="playlist"):
                read("list.m3u8")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"notes\n" * 99, "not a video")])
def test_what_is_not_a_video_is_named(data, cause):
    with pytest.raises(InputError, match=cause):
        open_video(data, print)


@pytest.mark.parametrize("pixel_format", ["yuv444p", "yuv420p10le", "gray"])
def test_a_change_of_pixel_format_gives_no_garbage(tmp_path, pixel_format):
    before = write_video(tmp_path / "a.ts", 100).read_bytes()
    after = write_video(tmp_path / "b.ts", 60, first=100, pixel_format=pixel_format).read_bytes()
    with open_video(before + after, lambda _: None) as source:
        frames = list(source)
    assert numbers(frames) == [number_in(decode_preview(f.picture)[0]) for f in frames]
    assert numbers(frames) == [0, 50, 100, 150]
    assert lead_in_numbers(frames[-1])[-1] == 150


def test_a_frame_smeared_by_lost_packets_is_not_shown(tmp_path):
    data = write_video(tmp_path / "a.ts", 260).read_bytes()
    with av.open(str(tmp_path / "a.ts")) as file:
        start = [packet.pos for packet in file.demux() if packet.is_keyframe][2]
    shown = []
    with open_video(data[: start + 5 * 188] + data[start + 15 * 188 :], lambda _: None) as source:
        for frame in source:
            with suppress(InputError):
                shown.append((frame.index, decode_picture(frame.picture)))
    assert {0, 50, 150, 200} <= {index for index, _ in shown}
    for index, picture in shown:
        assert np.abs(picture.astype(int) - numbered(index)).mean() < 8, index
