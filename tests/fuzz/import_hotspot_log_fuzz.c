#include "import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    import_with_samples("PrintAssembly is enabled\n", data, size);
    return 0;
}
