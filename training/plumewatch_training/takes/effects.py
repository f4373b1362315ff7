"""What else changes a camera's picture. Both classes get all of it, so none gives a label away."""

import cv2
import numpy as np
from numpy.random import Generator

from plumewatch.vision.arrays import Array, Box
from plumewatch.vision.boxes import grown, whole_pixels
from plumewatch.vision.registration import translate
from plumewatch.vision.resizing import resize, size_of
from plumewatch_training.footage import FIRE
from plumewatch_training.takes.take import Take, log_uniform, move_truth, smooth_noise


def mirror(take: Take, _: Generator) -> None:
    width, height = size_of(take.frames[0])

    def flip(box: Box) -> Box:
        return width - box[2], box[1], width - box[0], box[3]

    take.frames = [cv2.flip(frame, 1) for frame in take.frames]
    take.truth = move_truth(take.truth, flip, (width, height))


def cloud_shadows(take: Take, random: Generator) -> None:
    """Patches of sun and shade: unlike smoke, they keep the ground's texture."""
    cells = (int(random.integers(3, 10)), int(random.integers(5, 22)))
    strength, level = random.uniform(0.08, 0.4), random.uniform(-1.3, 1.3)
    start, drift = (smooth_noise(random, cells, (64, 64)) for _ in range(2))
    speed = log_uniform(random, 0.05, 0.5)
    for position, (frame, age) in enumerate(zip(take.frames, take.ages, strict=True)):
        clouds = start * np.cos(age * speed) + drift * np.sin(age * speed)
        shade = np.clip((clouds - level) * 2, 0, 1).astype(np.float32) * strength
        # Shade shows on the dark land, not on the bright sky.
        shade *= np.clip(2.4 - resize(frame, (64, 64))[..., 2] / np.float32(90), 0, 1)
        light = cv2.resize((255 * (1 - shade)).astype(np.uint8), size_of(frame))
        take.frames[position] = cv2.multiply(frame, cv2.merge([light] * 3), scale=1 / 255)


def specks(take: Take, random: Generator) -> None:
    """Birds, insects, glints and drops on the lens, each there for one frame."""
    for position, frame in enumerate(take.frames):
        if random.random() > 1.2 / len(take.frames):
            continue
        spot: Array = np.zeros(frame.shape[:2], np.float32)
        radius = log_uniform(random, 1, 14)
        centre = (random.random(2) * size_of(frame)).astype(int).tolist()
        axes = [round(radius), round(radius * random.uniform(0.3, 1))]
        cv2.ellipse(
            spot, centre, axes, random.uniform(0, 180), 0, 360, (random.uniform(0.25, 1),), -1
        )
        spot = cv2.GaussianBlur(spot, (0, 0), 0.5 + radius * random.uniform(0, 0.12))
        tone = np.full_like(frame, random.choice([15, 250]))
        take.frames[position] = cv2.blendLinear(tone, frame, spot, 1 - spot)


def lettering(take: Take, random: Generator) -> None:
    """A burnt-in clock or a watermark."""
    origin = (random.random(2) * size_of(take.frames[0]) * (0.6, 1)).astype(int).tolist()
    word = "".join(map(chr, random.integers(65, 123, 7)))
    size, opacity = log_uniform(random, 0.3, 1.3), random.uniform(0.3, 1)
    for position, frame in enumerate(take.frames):
        text = f"{random.integers(100):02} {word}" if size < 0.6 else word
        lettered = cv2.putText(
            frame.copy(), text, origin, 0, size, (255, 255, 255), 1 + int(size), cv2.LINE_AA
        )
        take.frames[position] = cv2.addWeighted(lettered, opacity, frame, 1 - opacity, 0)


def shake(take: Take, random: Generator) -> None:
    reach = log_uniform(random, 0.15, 1.2)
    take.frames[:-1] = [translate(frame, *random.normal(0, reach, 2)) for frame in take.frames[:-1]]


def regrade(take: Take, random: Generator) -> None:
    """Another camera's tones and colour cast, and an exposure that wanders between frames."""
    tones = np.linspace(0, 1, 256)[None, :, None] ** log_uniform(random, 0.7, 1.4)
    haze = random.uniform(0, 0.25) * random.random()
    tones = (haze + tones * (1 - haze)) * random.normal(1, 0.04, 3) * log_uniform(random, 0.75, 1.2)
    wander = log_uniform(random, 0.003, 0.05)
    for position, frame in enumerate(take.frames):
        curve = tones * (random.normal(1, wander) + random.normal(0, wander / 3, 3))
        take.frames[position] = cv2.LUT(frame, np.clip(curve * 255 + 0.5, 0, 255).astype(np.uint8))


def monochrome(take: Take, _: Generator) -> None:
    greys = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in take.frames)
    take.frames = [cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB) for grey in greys]


def recompress(take: Take, random: Generator) -> None:
    """Sensor noise, then JPEG."""
    quality, sigma = int(random.integers(55, 97)), log_uniform(random, 0.3, 2.5)
    height, width, _ = take.frames[0].shape
    noise = np.rint(random.standard_normal((height + 16, width + 16), np.float32) * sigma)
    noise = cv2.merge([noise.astype(np.int16)] * 3)
    for position, frame in enumerate(take.frames):
        x, y = random.integers(16, size=2)
        noisy = cv2.add(frame, noise[y : y + height, x : x + width], dtype=cv2.CV_8U)
        _, data = cv2.imencode(".jpg", noisy[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
        decoded = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB)
        assert decoded is not None
        take.frames[position] = decoded


def billow(take: Take, random: Generator) -> None:
    """Makes a photo move like video: a slow swirl, and sometimes a pan."""
    width, height = size_of(take.frames[0])
    grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    flow = np.dstack([smooth_noise(random, (7, 7), (width, height)) for _ in range(2)])
    flow *= log_uniform(random, 0.03, 0.5)
    flow += (random.normal(0, 0.4, 2) * random.integers(2)).astype(np.float32)
    for position, age in enumerate(take.ages[:-1]):
        points = grid + flow * age
        take.frames[position] = cv2.remap(
            take.frames[position],
            points[..., 0],
            points[..., 1],
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REFLECT,
        )


def ignite(take: Take, random: Generator) -> None:
    """Darkens a photo's flames out of the older frames, so that they are new in the last."""
    flames = np.zeros(take.frames[0].shape[:2], np.float32)
    for kind, box in take.truth.boxes:
        if kind == FIRE:
            corners = whole_pixels(grown(box, 4))
            cv2.rectangle(flames, corners[:2], corners[2:], (1,), -1)
    if not flames.any():
        return
    cover = cv2.blur(flames, (7, 7))
    unlit = np.minimum(take.frames[0].min(axis=2), np.uint8(np.median(take.frames[0])))
    burning_for = random.integers(take.ages[0])
    for position, age in enumerate(take.ages):
        if age > burning_for:
            frame = take.frames[position]
            take.frames[position] = cv2.blendLinear(cv2.merge([unlit] * 3), frame, cover, 1 - cover)
