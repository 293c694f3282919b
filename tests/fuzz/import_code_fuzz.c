#include "import.h"

/* Jitdumps and perf maps, and the unpacking and decoding that all formats go through. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    import_with_samples("", data, size);
    return 0;
}
