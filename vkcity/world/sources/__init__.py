"""What a world is made from: a generated city, a map, boxes, terrain or planets."""
