"""`vkcity render -o FILE.mp4`."""

from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from vkcity import Renderer, load_scene
from vkcity.formats.video import write_video

SCENE = """
city.boxes = "boxes.npy"
render.shading = "flat"
keyframes.near = { time = 0, eye = [0, 5, 30], target = [0, 5, 0] }
keyframes.far = { time = 1, eye = [40, 30, 10], target = [0, 5, 0] }
"""


def test_a_video_follows_the_keyframes_in_true_colours(vkcity):
    np.save("boxes.npy", [[-8, 0, -8, 8, 20, 8]])
    Path("path.toml").write_text(SCENE)
    result = vkcity("render path.toml -o take:1.MP4 --size 127x71 --fps 8")
    assert "128x72" in result.out
    assert "8 of 8" in result.err
    with av.open(str(Path("take:1.MP4").absolute())) as video:
        assert video.streams.video[0].average_rate == 8
        pictures = [frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode(video=0)]
    assert len(pictures) == 8
    with Renderer(load_scene("path.toml"), (128, 72)) as renderer:
        for number in (0, 4):
            assert (
                np.abs(pictures[number] - renderer.render(renderer.world.tour(number / 8)).color).mean() < 3
            )


def test_an_interrupted_video_leaves_the_old_one(tmp_path):
    def interrupted():
        yield picture
        raise KeyboardInterrupt

    path, picture = tmp_path / "tour.mp4", np.zeros((16, 16, 3), np.uint8)
    write_video(path, [picture], (16, 16), 29.97, "© Mappers")
    before = path.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        write_video(path, interrupted(), (16, 16), 30, None)
    assert [one.read_bytes() for one in tmp_path.iterdir()] == [before]
    with av.open(str(path)) as video:
        assert video.metadata["copyright"] == "© Mappers"


@pytest.mark.parametrize(
    "line", ["a.png --fps 30", "a.mp4 --seconds 0", "a.mp4 --fps nan", "a.mp4 --fps 999"]
)
def test_bad_lengths_and_rates_are_refused(vkcity, line):
    assert vkcity(f"render city -o {line}").code == 2


def test_videos_and_moving_datasets_blur_along_the_tour(vkcity):
    np.save("boxes.npy", [[-8, 0, -8, 8, 20, 8]])
    Path("path.toml").write_text(f"{SCENE}render.samples = 8\ncamera.shutter = 0.4")
    assert vkcity("render path.toml -o take.mp4 --size 128x72 --fps 2").code == 0
    assert vkcity("dataset path.toml -o made --size 128x72 --frames 2 --moving").code == 0
    with av.open(str(Path("take.mp4").absolute())) as video:
        filmed = [frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode(video=0)][1]
    with Renderer(load_scene("path.toml"), (128, 72)) as renderer:
        tour = renderer.world.tour
        blurred, sharp = (renderer.render(camera, 0.5).color for camera in (tour, tour(0.5)))
    assert np.array_equal(Image.open("made/images/000001.png"), blurred)
    assert np.square(filmed - blurred).mean() < 0.5 * np.square(filmed - sharp).mean()
