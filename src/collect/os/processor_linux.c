#include "collect/os/processor.h"

#include "base/file.h"
#include "base/text.h"

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%u"

/* Reads a number in any base, with the unit that the kernel gives a size. Returns 0 if there is none. */
static uint64_t number_in(const char *folder, const char *name)
{
    AUTO_FREE char *text = file_text("%s/%s", folder, name);
    if (!text)
        return 0;
    char *unit;
    uint64_t number = strtoull(text, &unit, 0);
    return number << (*unit == 'K' ? 10 : *unit == 'M' ? 20 : 0);
}

/* Arm's designs often number their small cores first. */
static unsigned fastest_cpu(void)
{
    unsigned fastest = 0;
    for (uint64_t cpu = 0, most = 0;; cpu++) {
        AUTO_FREE char *folder = string_format(CPU_FOLDER, (unsigned)cpu);
        uint64_t capacity = number_in(folder, "cpu_capacity");
        if (!capacity)
            return fastest;
        if (capacity > most) {
            most = capacity;
            fastest = (unsigned)cpu;
        }
    }
}

struct processor_facts processor_ask_system(void)
{
    AUTO_FREE char *cpu = string_format(CPU_FOLDER, fastest_cpu());
    struct processor_facts facts = {.main_id = number_in(cpu, "regs/identification/midr_el1")};
    for (unsigned index = 0;; index++) {
        AUTO_FREE char *cache = string_format("%s/cache/index%u", cpu, index);
        AUTO_FREE char *type = file_text("%s/type", cache);
        if (!type)
            return facts;
        uint64_t level = number_in(cache, "level");
        if (text_equal(type, "Instruction") || !level || level > CACHE_LEVEL_COUNT)
            continue;
        facts.data_caches[level - 1] = number_in(cache, "size");
        if (level == 1)
            facts.cache_line = number_in(cache, "coherency_line_size");
    }
}
