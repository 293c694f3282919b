#include "isa/aarch64_encoding.h"

#include "base/memory.h"

enum { PAGE = 4096 };

enum flow aarch64_flow(uint32_t word)
{
    static const struct {
        uint32_t mask, value;
        enum flow flow;
    } kinds[] = {
        {.mask = 0xfc000000, .value = 0x14000000, .flow = FLOW_JUMP},   /* b */
        {.mask = 0xfc000000, .value = 0x94000000, .flow = FLOW_CALL},   /* bl */
        {.mask = 0xff00000e, .value = 0x5400000e, .flow = FLOW_JUMP},   /* b.al, b.nv */
        {.mask = 0xff000000, .value = 0x54000000, .flow = FLOW_BRANCH}, /* b.cond, bc.cond */
        {.mask = 0x7c000000, .value = 0x34000000, .flow = FLOW_BRANCH}, /* cbz, cbnz, tbz, tbnz */
        {.mask = 0xfefff000, .value = 0xd61f0000, .flow = FLOW_JUMP},   /* br, and with pointer authentication */
        {.mask = 0xfefff000, .value = 0xd63f0000, .flow = FLOW_CALL},   /* blr, likewise */
        {.mask = 0xfffff000, .value = 0xd65f0000, .flow = FLOW_RETURN}, /* ret, likewise */
        {.mask = 0xffdff000, .value = 0xd69f0000, .flow = FLOW_RETURN}, /* eret, drps */
        {.mask = 0xffc0001f, .value = 0x5500001f, .flow = FLOW_RETURN}, /* retaasppc, retabsppc */
        {.mask = 0xffe0001f, .value = 0xd4200000, .flow = FLOW_STOP},   /* brk */
        {.mask = 0xffe0001f, .value = 0xd4400000, .flow = FLOW_STOP},   /* hlt */
        {.mask = 0xffe0001c, .value = 0xd4a00000, .flow = FLOW_STOP},   /* dcps, which is HotSpot's "stop" */
        {.mask = 0xffff0000, .value = 0x00000000, .flow = FLOW_STOP},   /* udf */
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if ((word & kinds[i].mask) == kinds[i].value)
            return kinds[i].flow;
    return FLOW_NEXT;
}

/* Branches and literals count their distance in instructions. This returns it in bytes. */
static uint64_t distance_in(uint32_t word, int high, int low)
{
    return (uint64_t)aarch64_signed_bits(word, high, low) * AARCH64_INSTRUCTION_SIZE;
}

bool aarch64_branch_target(uint32_t word, uint64_t address, uint64_t *target)
{
    if ((word & 0x7c000000) == 0x14000000)
        *target = address + distance_in(word, 25, 0);
    else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000)
        *target = address + distance_in(word, 23, 5);
    else if ((word & 0x7e000000) == 0x36000000)
        *target = address + distance_in(word, 18, 5);
    else
        return false;
    return true;
}

bool aarch64_relative_address(uint32_t word, uint64_t address, uint64_t *result)
{
    uint64_t distance = distance_in(word, 23, 5);
    if ((word & 0x9f000000) == 0x10000000)
        *result = address + distance + aarch64_bits(word, 30, 29);
    else if ((word & 0x9f000000) == 0x90000000)
        *result = (address / PAGE + distance + aarch64_bits(word, 30, 29)) * PAGE;
    else if ((word & 0x3b000000) == 0x18000000)
        *result = address + distance;
    else
        return aarch64_branch_target(word, address, result);
    return true;
}
