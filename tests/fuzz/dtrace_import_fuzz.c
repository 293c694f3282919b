#include "fuzz.h"

#include "base/file.h"
#include "import/import.h"

#include <sys/mman.h>

static void ignore(const char *message)
{
}

/* Both importers, each behind a first line that makes it the one. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const first_lines[] = {"READY 1 2\n", "CPU ID FUNCTION:NAME\n"};
    for (size_t i = 0; i < COUNT_OF(first_lines); i++) {
        AUTO_CLOSE int fd = memfd_create("input", 0);
        REQUIRE(!file_write_all(fd, first_lines[i], strlen(first_lines[i])) && !file_write_all(fd, data, size));
        AUTO_FREE char *path = string_format("/proc/self/fd/%d", fd);
        struct import_options options = {(const char *[]){path, NULL}, "/dev/null", .warn = ignore};
        error_free(import_files(&options, &(struct import_result){0}));
    }
    return 0;
}
