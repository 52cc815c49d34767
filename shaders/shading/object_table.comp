#define TABLE
#include "shading/object.comp"
