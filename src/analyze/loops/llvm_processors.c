#include "analyze/loops/llvm_processors.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

/* The first row whose prefix matches, and whose range has the number after it, decides. */
static const struct {
    const char *prefix;
    unsigned long first, last;
    const char *name;
} processors[] = {
    {"AuthenticAMD-23-", 0, 47, "znver1"},           {"AuthenticAMD-23-", 48, 255, "znver2"},
    {"AuthenticAMD-25-", 0, 15, "znver3"},           {"AuthenticAMD-25-", 32, 95, "znver3"},
    {"AuthenticAMD-25-", 16, 255, "znver4"},         {"AuthenticAMD-26-", 0, 255, "znver5"},
    {"GenuineIntel-6-", 60, 60, "haswell"},          {"GenuineIntel-6-", 63, 63, "haswell"},
    {"GenuineIntel-6-", 69, 70, "haswell"},          {"GenuineIntel-6-", 61, 61, "broadwell"},
    {"GenuineIntel-6-", 71, 71, "broadwell"},        {"GenuineIntel-6-", 79, 79, "broadwell"},
    {"GenuineIntel-6-", 78, 78, "skylake"},          {"GenuineIntel-6-", 94, 94, "skylake"},
    {"GenuineIntel-6-", 142, 142, "skylake"},        {"GenuineIntel-6-", 158, 158, "skylake"},
    {"GenuineIntel-6-", 165, 166, "skylake"},        {"GenuineIntel-6-", 85, 85, "skylake-avx512"},
    {"GenuineIntel-6-", 125, 126, "icelake-client"}, {"GenuineIntel-6-", 106, 108, "icelake-server"},
    {"GenuineIntel-6-", 140, 141, "tigerlake"},      {"GenuineIntel-6-", 167, 167, "rocketlake"},
    {"GenuineIntel-6-", 143, 143, "sapphirerapids"}, {"GenuineIntel-6-", 207, 207, "emeraldrapids"},
    {"GenuineIntel-6-", 173, 174, "graniterapids"},  {"GenuineIntel-6-", 151, 151, "alderlake"},
    {"GenuineIntel-6-", 154, 154, "alderlake"},      {"GenuineIntel-6-", 183, 183, "raptorlake"},
    {"GenuineIntel-6-", 186, 186, "raptorlake"},     {"GenuineIntel-6-", 191, 191, "raptorlake"},
    {"GenuineIntel-6-", 170, 172, "meteorlake"},     {"0x41-", 0xd08, 0xd08, "cortex-a72"},
    {"0x41-", 0xd0b, 0xd0b, "cortex-a76"},           {"0x41-", 0xd0c, 0xd0c, "neoverse-n1"},
    {"0x41-", 0xd40, 0xd40, "neoverse-v1"},          {"0x41-", 0xd49, 0xd49, "neoverse-n2"},
    {"0x41-", 0xd4f, 0xd4f, "neoverse-v2"},          {"0xc0-", 0xac3, 0xac3, "ampere1"},
};

const char *llvm_processor_name(const char *processor_id)
{
    for (size_t i = 0; processor_id && i < COUNT_OF(processors); i++) {
        if (!text_starts_with(processor_id, processors[i].prefix))
            continue;
        unsigned long number = strtoul(processor_id + strlen(processors[i].prefix), NULL, 0);
        if (processors[i].first <= number && number <= processors[i].last)
            return processors[i].name;
    }
    return NULL;
}
