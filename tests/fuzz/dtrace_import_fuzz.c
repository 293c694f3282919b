#include "import.h"

#include <ctype.h>

enum { LONGEST_QUICK_COUNT = 3, LONGEST_WRITTEN_COUNT = 9 };

/* An aggregation's count becomes that many samples, which takes long and shows nothing new. A greater one is a weight.
 */
static bool has_slow_count(const uint8_t *data, size_t size)
{
    for (size_t i = 0, digits = 0; i <= size; i++) {
        bool ends_number = i == size || isspace(data[i]) || !data[i];
        if (ends_number && digits > LONGEST_QUICK_COUNT && digits <= LONGEST_WRITTEN_COUNT)
            return true;
        digits = !ends_number && isdigit(data[i]) ? digits + (digits || data[i] != '0') : 0;
    }
    return false;
}

/* Both importers, each behind a first line that makes it the one. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    import_bytes("READY 1 2\n", data, size);
    if (!has_slow_count(data, size))
        import_bytes("CPU ID FUNCTION:NAME\n", data, size);
    return 0;
}
