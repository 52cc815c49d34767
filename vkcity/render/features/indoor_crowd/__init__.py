"""People, busy doors and lifts on the floors near the eye."""
