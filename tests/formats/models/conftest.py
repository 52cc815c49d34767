import pytest

from vkcity.formats.models.reader import read_model


@pytest.fixture
def read(tmp_path):
    return lambda file, name="model.glb": read_model(file.save(tmp_path / name))
