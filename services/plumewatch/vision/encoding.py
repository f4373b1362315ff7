"""Pictures as the bytes of a file."""

import cv2

from plumewatch.vision.arrays import Array, Image


def jpeg(image: Image, quality: int = 92) -> bytes:
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def mask_png(mask: Array) -> bytes:
    options = [cv2.IMWRITE_PNG_BILEVEL, 1, cv2.IMWRITE_PNG_COMPRESSION, 6]
    return cv2.imencode(".png", mask, options)[1].tobytes()
