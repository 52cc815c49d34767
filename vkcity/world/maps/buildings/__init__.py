"""From a map's footprints and their tags to volumes with heights, roofs and colours."""
