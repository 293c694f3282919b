#include "import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    import_bytes("# captured on\n", data, size);
    return 0;
}
