#define RESTYLING
#define WALLS
#include "shading/facade.comp"
