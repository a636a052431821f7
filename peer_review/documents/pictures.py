"""Every picture is drawn anew, so a browser gets nothing of the uploaded bytes."""

import io
from html import escape

from PIL import Image, ImageOps

from peer_review.documents import limits
from peer_review.documents.bundle import Bundle, Problem, Unshowable

LARGEST = (1600, 4000)


def open_picture(data: bytes) -> Image.Image:
    # Pillow hands some other formats to outside programs.
    return Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "GIF", "WEBP", "BMP"))


def add_drawn(bundle: Bundle, picture: Image.Image, alt: str = "") -> str:
    """Returns the element that shows it."""
    if len(bundle.pictures) >= limits.MAX_PICTURES:
        raise Unshowable(Problem.TOO_LONG)
    saved = io.BytesIO()
    picture.save(saved, "WEBP", quality=75, method=0)
    bundle.pictures.append(saved.getvalue())
    size = f'width="{picture.width}" height="{picture.height}"'
    return f'<img data-picture="{len(bundle.pictures) - 1}" {size} alt="{escape(alt)}">'


def add_picture(bundle: Bundle, data: bytes, alt: str = "") -> str:
    """Returns an element in which a comment can point at a spot."""
    picture = open_picture(data)
    picture.draft("RGB", (LARGEST[0], LARGEST[0]))
    upright = ImageOps.exif_transpose(picture).convert("RGBA" if picture.has_transparency_data else "RGB")
    upright.thumbnail(LARGEST)
    return f'<span class="surface">{add_drawn(bundle, upright, alt)}</span>'
