#include "fuzz.h"

/* Agents are no part of the library that fuzzers link. NOLINTNEXTLINE(bugprone-suspicious-include) */
#include "common/loaded_macho.c"

static void visit(void *context, const char *name, const void *address)
{
    touch(name, strlen(name));
    touch(address, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct loaded_macho image = {.header = (const char *)data, .limit = size};
    loaded_macho_visit_symbols(image, "g", visit, NULL);
    loaded_macho_has_section(image, "__dof_mono");
    return 0;
}
