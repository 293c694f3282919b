/* Homebrew has no libiberty, but each system's C++ runtime has a demangler. */
#include "capture/symbols/demangle.h"

#include "capture/symbols/cxx_declaration.h"

#include <dlfcn.h>

char *demangle_symbol(const char *symbol, bool with_parameters)
{
    void *runtime = dlopen(HOTASM_CXX_RUNTIME, RTLD_LAZY | RTLD_LOCAL);
    char *(*run)(const char *, char *, size_t *, int *) = runtime ? dlsym(runtime, "__cxa_demangle") : NULL;
    AUTO_FREE char *declaration = run ? run(symbol, NULL, NULL, &(int){0}) : NULL;
    return declaration ? cxx_declaration_trim(declaration, with_parameters) : NULL;
}
