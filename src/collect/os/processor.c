#include "collect/os/processor.h"

#include <inttypes.h>

#ifdef __x86_64__
#include <cpuid.h>

enum { DATA_CACHE = 1, UNIFIED_CACHE = 3, CACHE_INDEX_LIMIT = 16 };

static char *identity(const struct processor_facts *facts)
{
    unsigned vendor[3], signature, unused;
    if (!__get_cpuid(0, &unused, &vendor[0], &vendor[2], &vendor[1]) ||
        !__get_cpuid(1, &signature, &unused, &unused, &unused))
        return NULL;
    unsigned family = signature >> 8 & 0xf, model = signature >> 4 & 0xf;
    if (family >= 6)
        model |= (signature >> 16 & 0xf) << 4;
    if (family == 0xf)
        family += signature >> 20 & 0xff;
    return string_format("%.12s-%u-%u", (const char *)vendor, family, model);
}

/* FreeBSD has no sysctl for caches. Intel and AMD list them in one layout, each under a leaf of its own. */
static void ask_processor(struct processor_facts *facts)
{
    static const unsigned leaves[] = {4, 0x8000001d};
    for (size_t i = 0; i < COUNT_OF(leaves) && !facts->data_caches[0]; i++) {
        unsigned kind, shape, sets, unused;
        for (unsigned index = 0;
             index < CACHE_INDEX_LIMIT && __get_cpuid_count(leaves[i], index, &kind, &shape, &sets, &unused); index++) {
            unsigned type = kind & 0x1f, level = kind >> 5 & 7;
            if (!type)
                break;
            if ((type != DATA_CACHE && type != UNIFIED_CACHE) || !level || level > CACHE_LEVEL_COUNT)
                continue;
            uint64_t line = (shape & 0xfff) + 1, partitions = (shape >> 12 & 0x3ff) + 1, ways = (shape >> 22) + 1;
            facts->data_caches[level - 1] = line * partitions * ways * ((uint64_t)sets + 1);
            if (level == 1)
                facts->cache_line = line;
        }
    }
}
#else
static char *identity(const struct processor_facts *facts)
{
    unsigned implementer = facts->main_id >> 24 & 0xff, part = facts->main_id >> 4 & 0xfff;
    return facts->main_id ? string_format("0x%02x-0x%03x", implementer, part) : NULL;
}

static void ask_processor(struct processor_facts *facts)
{
}
#endif

char *processor_identity(void)
{
    struct processor_facts facts = processor_ask_system();
    return identity(&facts);
}

void processor_describe(struct writer *writer)
{
    struct processor_facts facts = processor_ask_system();
    ask_processor(&facts);
    AUTO_FREE char *id = identity(&facts);
    if (id)
        writer_add_property(writer, "processor-id", id);
    const uint64_t *caches = facts.data_caches;
    AUTO_FREE char *sizes = string_format("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64, facts.cache_line, caches[0],
                                          caches[1], caches[2]);
    if (facts.cache_line || caches[0])
        writer_add_property(writer, "caches", sizes);
}
