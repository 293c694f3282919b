#include "isa/aarch64_encoding.h"

#include "base/memory.h"

enum { PAGE = 4096 };

enum flow aarch64_flow(uint32_t word)
{
    static const struct {
        uint32_t mask, value;
        enum flow flow;
    } kinds[] = {
        {0xfc000000, 0x14000000, FLOW_JUMP},   /* b */
        {0xfc000000, 0x94000000, FLOW_CALL},   /* bl */
        {0xff00000e, 0x5400000e, FLOW_JUMP},   /* b.al, b.nv */
        {0xff000000, 0x54000000, FLOW_BRANCH}, /* b.cond, bc.cond */
        {0x7c000000, 0x34000000, FLOW_BRANCH}, /* cbz, cbnz, tbz, tbnz */
        {0xfefff000, 0xd61f0000, FLOW_JUMP},   /* br, and with pointer authentication */
        {0xfefff000, 0xd63f0000, FLOW_CALL},   /* blr, likewise */
        {0xfffff000, 0xd65f0000, FLOW_RETURN}, /* ret, likewise */
        {0xffdff000, 0xd69f0000, FLOW_RETURN}, /* eret, drps */
        {0xffc0001f, 0x5500001f, FLOW_RETURN}, /* retaasppc, retabsppc */
        {0xffe0001f, 0xd4200000, FLOW_STOP},   /* brk */
        {0xffe0001f, 0xd4400000, FLOW_STOP},   /* hlt */
        {0xffe0001c, 0xd4a00000, FLOW_STOP},   /* dcps, which is HotSpot's "stop" */
        {0xffff0000, 0x00000000, FLOW_STOP},   /* udf */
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
