import numpy as np
import pytest
import rasterio


def test_it_maps_the_whole_town_or_an_area(vkcity):
    np.save("box.npy", [(0, 0, 0, 10, 20, 10.0)])
    assert (
        "21 December 2026, in 210 x 210 cells of 1 m"
        in vkcity("sun box.npy --set sky.date=2026-12-21 -o a.png").out
    )
    assert vkcity("sun box.npy --area 20,-20,-20,10 --cell 2 --bare -o a.TIF").code == 0
    with rasterio.open("a.TIF") as file:
        assert (file.bounds, file.res) == ((-20, -10, 20, 20), (2, 2))


@pytest.mark.parametrize(
    ("options", "message"), [("-o a.jpg", ".png or .tif"), ("-o a.png --cell 0", "from 0.1 to 100 metres")]
)
def test_bad_options_are_refused(vkcity, tmp_path, options, message):
    result = vkcity(f"sun city {options}")
    assert (result.code, message in result.err, [*tmp_path.iterdir()]) == (2, True, [])
