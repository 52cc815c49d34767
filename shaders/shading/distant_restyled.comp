#define RESTYLING
#include "shading/distant.comp"
