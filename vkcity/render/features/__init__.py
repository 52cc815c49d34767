"""A folder for each effect. `render/pipeline.py` puts them in order."""
