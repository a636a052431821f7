"""Files to hand in: those that real programs made, and small ones made here."""

import io
import wave
from pathlib import Path

from PIL import Image

AUTHOR = ["Zelda Quillfeather", "zq77@example.org", "20231187"]


def made(name):
    return (Path(__file__).with_name("files") / name).read_bytes()


def photo(colour="red", size=(40, 20), **tags):
    saved, exif = io.BytesIO(), Image.Exif()
    exif.update({int(tag[1:]): value for tag, value in tags.items()})
    Image.new("RGB", size, colour).save(saved, "JPEG", exif=exif, comment=b"Quillfeather")
    return saved.getvalue()


def silence(seconds):
    saved = io.BytesIO()
    with wave.open(saved, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * seconds)
    return saved.getvalue()
