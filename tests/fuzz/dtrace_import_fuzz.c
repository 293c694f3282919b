#include "import.h"

/* Both importers, each behind a first line that makes it the one. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    import_bytes("READY 1 2\n", data, size);
    import_bytes("CPU ID FUNCTION:NAME\n", data, size);
    return 0;
}
