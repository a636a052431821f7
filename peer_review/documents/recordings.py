"""A recording's tags can tell who made it, with what, and where."""

import io

import av

# The only readers that FFmpeg may use. Some of its others open the addresses in a playlist.
READERS = "flac,matroska,mov,mp3,ogg,wav"


def without_tags(data: bytes, ending: str) -> bytes:
    """The same sound and picture in a new container, without tags, cover art, subtitles or tracks of data."""
    saved = io.BytesIO()
    with av.open(io.BytesIO(data), "r", container_options={"format_whitelist": READERS}) as source:
        container = source.format.name.partition(",")[0]
        if container == "mov" and ending != ".mov":
            container = "mp4"
        pictures = [each for each in source.streams.video if not each.disposition & each.disposition.attached_pic]
        # A track that no decoder knows, such as a phone's spatial sound, stands beside an ordinary one.
        tracks = [each for each in (*pictures, *source.streams.audio) if each.codec_context]
        if container == "matroska" and all(each.codec_context.name != "h264" for each in tracks):
            container = "webm"
        with av.open(saved, "w", format=container) as target:
            copies = {each.index: target.add_stream_from_template(each, opaque=True) for each in tracks}
            for copy in copies.values():
                if copy.codec_context.name == "hevc":
                    # Safari does not play it under FFmpeg's own label.
                    copy.codec_context.codec_tag = "hvc1"
            for packet in source.demux(tracks):
                if packet.size:
                    packet.stream = copies[packet.stream.index]
                    target.mux(packet)
    return saved.getvalue()
