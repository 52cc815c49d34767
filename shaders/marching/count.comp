#include "marching/counting.glsl"

uint unwanted_cells(uint word) {
    return 0u;
}
