#include "present.vert"
