"""Small videos whose frames show their own number."""

from fractions import Fraction

import av
import numpy as np

BITS = 12


def numbered(number, size_wh=(192, 96)):
    """Bars that spell the number in binary, over a lower half of texture."""
    width, height = size_wh
    bars = np.array([40 + 170 * (number >> bit & 1) for bit in range(BITS)], np.uint8)
    picture = np.empty((height, width, 3), np.uint8)
    picture[:] = np.repeat(bars, width // BITS)[None, :, None]
    picture[height // 2 :] = np.random.default_rng(0).integers(0, 256, (height // 2, width, 1))
    return picture


def number_in(picture):
    height, width = picture.shape[:2]
    bars = picture[height // 4, width // BITS // 2 :: width // BITS].reshape(BITS, -1)[:, 0]
    return sum(1 << bit for bit in range(BITS) if bars[bit] > 125)


def write_video(
    path,
    frames,
    rate=25,
    codec="libx264",
    gop=50,
    b_frames=2,
    size_wh=(192, 96),
    first=0,
    stamps=None,
    rotation=0,
    params="",
    pixel_format="yuv420p",
    **container_options,
):
    with av.open(str(path), "w", options=container_options) as container:
        stream = container.add_stream(codec, Fraction(rate))
        stream.width, stream.height = size_wh
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else pixel_format
        stream.options = encoder_options(codec, gop, b_frames, params)
        if rotation:
            stream.set_display_rotation(rotation)
        for n in range(frames):
            frame = av.VideoFrame.from_ndarray(numbered(first + n, size_wh))
            frame.pts = stamps[n] if stamps else n
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def encoder_options(codec, gop, b_frames, params=""):
    fixed = f"keyint={gop}:min-keyint={gop}:scenecut=0:bframes={b_frames}:b-adapt=0{params}"
    return {"threads": "1"} | {
        "libx264": {"preset": "veryfast", "x264-params": fixed},
        "libx265": {"preset": "ultrafast", "x265-params": f"{fixed}:log-level=none:pools=none"},
        "libvpx-vp9": {"g": str(gop), "deadline": "realtime", "cpu-used": "8"},
        "mpeg4": {"g": str(gop), "bf": str(b_frames), "sc_threshold": "1000000000"},
        "mjpeg": {},
    }[codec]
