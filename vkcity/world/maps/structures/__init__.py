"""What carries a map's roads off the ground and under it: decks, piers, ramps, cuttings and tunnels."""
