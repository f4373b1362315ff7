"""The resizing that training and serving share."""

import cv2

from plumewatch.vision.arrays import Array


def size_of(image: Array) -> tuple[int, int]:
    """Width and height."""
    return image.shape[1], image.shape[0]


def resize(image: Array, size_wh: tuple[int, int]) -> Array:
    """Every pixel contributes, so a tiny plume fades instead of vanishing."""
    # Exact halving and then a linear step is several times faster than one INTER_AREA.
    while image.shape[1] >= 2 * size_wh[0] and image.shape[0] >= 2 * size_wh[1]:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        even = image[: 2 * height, : 2 * width]
        image = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
    return image if size_of(image) == size_wh else cv2.resize(image, size_wh)


def resize_to_width(image: Array, width: int) -> Array:
    return resize(image, (width, max(1, round(image.shape[0] * width / image.shape[1]))))
