"""A user's model as a person: its limbs are found, and its walk and postures baked into a skin."""
