#include "capture/symbols/demangle.h"

#include <libiberty/demangle.h>

char *demangle_symbol(const char *symbol, bool with_parameters)
{
    /* libiberty's own limit refuses C++ symbols of over 1,024 characters. Rust's need it, since they may refer back. */
    int limit = symbol[1] == 'Z' ? DMGL_NO_RECURSE_LIMIT : 0;
    return cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | limit | (with_parameters ? DMGL_PARAMS | DMGL_RET_DROP : 0));
}
