#define MEAN_COLOURS
#include "shading/impostor.comp"
