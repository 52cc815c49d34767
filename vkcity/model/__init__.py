"""What a world is made of: instances, meshes, materials and skeletons, and how meshes are built."""
