#define RESTYLING
#include "shading/object.comp"
