"""Files to hand in: those that real programs made, and small ones made here."""

import io
import wave
from pathlib import Path

import av
import numpy as np
from PIL import Image

AUTHOR = ["Zelda Quillfeather", "zq77@example.org", "20231187"]


def made(name):
    return (Path(__file__).with_name("files") / name).read_bytes()


def photo(colour="red", size=(40, 20), **tags):
    saved, exif = io.BytesIO(), Image.Exif()
    exif.update({int(tag[1:]): value for tag, value in tags.items()})
    Image.new("RGB", size, colour).save(saved, "JPEG", exif=exif, comment=b"Quillfeather")
    return saved.getvalue()


def recording(container, sound, picture=None):
    """A second of it, with the author in its tags. The picture is turned, as a phone's is."""
    saved = io.BytesIO()
    with av.open(saved, "w", format=container) as file:
        tracks = [file.add_stream(sound, rate=48000, layout="mono")]
        frames = [av.AudioFrame.from_ndarray(np.zeros((1, 48000), "int16"), "s16", "mono")]
        frames[0].rate, frames[0].pts = 48000, 0
        if picture:
            tracks.append(file.add_stream(picture, rate=1, width=64, height=64))
            tracks[1].set_display_rotation(90)
            frames.append(av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), "uint8"), "rgb24"))
        for holder in (file, *tracks):
            holder.metadata.update(artist=AUTHOR[0], title=AUTHOR[0], handler_name=AUTHOR[0])
        for track, frame in zip(tracks, frames, strict=True):
            file.mux(track.encode(frame) + track.encode())
    return saved.getvalue()


def silence(seconds):
    saved = io.BytesIO()
    with wave.open(saved, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * seconds)
    return saved.getvalue()
