#define RESTYLING
#include "shading/ground.comp"
