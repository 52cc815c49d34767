#define TABLE
#include "shading/interior.comp"
