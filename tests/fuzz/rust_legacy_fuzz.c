#include "fuzz.h"

#include "capture/symbols/rust_legacy.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *symbol = string_format("%.*s", (int)size, size ? (const char *)data : "");
    AUTO_FREE char *name = rust_legacy_demangle(symbol);
    REQUIRE(!name || strlen(name) < 2 * strlen(symbol));
    return 0;
}
