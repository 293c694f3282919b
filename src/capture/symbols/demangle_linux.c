#include "capture/symbols/demangle.h"

#include <libiberty/demangle.h>

char *demangle_symbol(const char *symbol, bool with_parameters)
{
    return cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | (with_parameters ? DMGL_PARAMS | DMGL_RET_DROP : 0));
}
