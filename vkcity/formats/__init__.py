"""File formats: maps, models, sprites and volumes in; pictures, video, meshes, timings and datasets out."""
