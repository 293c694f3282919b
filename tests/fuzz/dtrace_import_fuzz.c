#include "fuzz.h"

#include "base/file.h"
#include "import/import.h"

#include <ctype.h>
#include <sys/mman.h>

static void ignore(const char *message)
{
}

/* A stack with a count in the thousands or millions is written that many times, which only slows the search. */
static void shrink_counts(struct buffer *text)
{
    for (char *at = buffer_text(text), *end = at + text->size; at < end; at++) {
        size_t digits = strspn(at, "0123456789");
        uint64_t value = digits ? strtoull(at, NULL, 10) : 0;
        if (value > 99 && value < 100000000 && (!at[digits] || isspace((uint8_t)at[digits])))
            memset(at, '0', digits - 2);
        at += digits;
    }
}

/* Both importers, each behind a first line that makes it the one. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const first_lines[] = {"READY 1 2\n", "CPU ID FUNCTION:NAME\n"};
    AUTO(buffer_free) struct buffer text = {0};
    buffer_add(&text, data, size);
    shrink_counts(&text);
    for (size_t i = 0; i < COUNT_OF(first_lines); i++) {
        AUTO_CLOSE int fd = memfd_create("input", 0);
        REQUIRE(!file_write_all(fd, first_lines[i], strlen(first_lines[i])) && !file_write_all(fd, text.data, size));
        AUTO_FREE char *path = string_format("/proc/self/fd/%d", fd);
        struct import_options options = {(const char *[]){path, NULL}, "/dev/null", .warn = ignore};
        error_free(import_files(&options, &(struct import_result){0}));
    }
    return 0;
}
