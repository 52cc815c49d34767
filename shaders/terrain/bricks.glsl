// A batch of bricks, stacked into one grid whose axes are the world's z, x and y. A chunk's own samples are
// numbered from 1: one more lies on each side.
#include "generated/bricks.glsl"
#define MORE_PUSHED Room room;
#include "marching/grid.glsl"

const uint BRICK_WORDS = BRICK_PLANES * BRICK_SAMPLES;
