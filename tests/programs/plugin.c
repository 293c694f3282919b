/* A library with one function, whose name is given by -DNAME. */
#include "spin.h"

SPINNER(NAME)
