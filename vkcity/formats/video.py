"""Writes H.264 video."""

from collections.abc import Iterable
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vkcity.errors import Error
from vkcity.formats.outputs import drafting

VIDEO_SUFFIXES = (".mp4",)
QUALITY = {"crf": "18", "preset": "veryfast"}
BT709, SRGB_CURVE, LIMITED_RANGE = 1, 13, 1  # FFmpeg's numbers. Players guess at colours that are not tagged.
FINEST_RATE = 1001  # The denominator of NTSC's rates.


def check_encoder() -> None:
    if not find_spec("av"):
        raise Error("Writing video needs PyAV: pip install 'vkcity[video]'.")


def even_size(size: tuple[int, int]) -> tuple[int, int]:
    """The size rounded up to even sides, which the 4:2:0 chroma subsampling that players take needs."""
    return size[0] + size[0] % 2, size[1] + size[1] % 2


def write_video(
    path: Path, pictures: Iterable[NDArray[np.uint8]], size: tuple[int, int], fps: float, credit: str | None
) -> None:
    import av

    with drafting(path) as draft:
        try:
            # An absolute path, which FFmpeg cannot mistake for a URL.
            with av.open(str(draft.absolute()), "w", "mp4", options={"movflags": "+faststart"}) as container:
                if credit:
                    container.metadata["copyright"] = credit
                rate = Fraction(fps).limit_denominator(FINEST_RATE)
                stream = container.add_stream("libx264", rate, QUALITY)
                assert isinstance(stream, av.VideoStream)
                (stream.width, stream.height), stream.pix_fmt, codec = size, "yuv420p", stream.codec_context
                codec.colorspace = codec.color_primaries = BT709
                codec.color_trc, codec.color_range = SRGB_CURVE, LIMITED_RANGE
                codec.thread_type = "FRAME"  # It encodes while the next picture is drawn.
                for picture in pictures:
                    frame = av.VideoFrame.from_ndarray(picture, "rgb24")
                    colours = frame.reformat(
                        format="yuv420p", dst_colorspace="ITU709", dst_color_range=LIMITED_RANGE
                    )
                    container.mux(stream.encode(colours))
                container.mux(stream.encode())
        except av.FFmpegError as error:
            raise Error(f"Cannot write {path}: {error.strerror}.") from None
