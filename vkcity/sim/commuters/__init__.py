"""Cars, people and helicopters on timetables, in a city that is made by tile, outside its stepped middle."""
