#include "jvm/dependencies.h"

#include <string.h>

/* An entry is a byte for its kind, and some packed numbers. One bit of that byte says that a number is left out. */
enum { OMITS_CONTEXT = 0x10, LOWEST_CONTINUING_BYTE = 192, FIRST_JDK_WITH_FEWER_KINDS = 17 };

bool dependencies_have_call_site(const uint8_t *list, size_t size, int java_version)
{
    /* These are the counts of numbers for each kind, from 1. The last kind is that of call sites. */
    const char *counts = java_version < FIRST_JDK_WITH_FEWER_KINDS ? "11211233212" : "11224212";
    size_t call_site = strlen(counts), kind = 0, at = 0;
    while (at < size && list[at]) {
        size_t next = list[at] & ~(unsigned)OMITS_CONTEXT;
        if (!next || next < kind || next > call_site)
            return false;
        kind = next;
        for (int left = counts[kind - 1] - '0' - !!(list[at++] & OMITS_CONTEXT); left > 0 && at < size; at++)
            left -= list[at] < LOWEST_CONTINUING_BYTE;
    }
    return at < size && kind == call_site;
}
