"""Reads glTF 2.0 models. `reader.read_model` gives the `ModelAsset` of `asset.py`."""
