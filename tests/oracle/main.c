/*
 * Holds look-ahead's interpreter against a processor. A command that starts with qemu-aarch64 is run as AArch64.
 *
 *   oracle program INSTRUCTIONS MICROSECONDS COMMAND...   steps a program, and lets it run that long between walks
 *   oracle random INSTRUCTIONS SEED COMMAND...            steps random instructions in a program that is only room
 *   oracle count INSTRUCTIONS MICROSECONDS COMMAND...     prints the instructions in one of a program's operations
 *
 * Except for "count", the last line has the instructions compared, how many of them were AVX-512's, the bits that were
 * known, and the values that were wrong.
 */
#include "random_instructions.h"

#include "base/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WALK_LENGTH = 3000 };

/* A processor may fail an exclusive store for no reason, and one that is being stepped often does. */
static bool stores_exclusively(const struct code_block *block)
{
    const struct micro_op *op = block->ops;
    while (op->b != SLOT_MONITOR && !micro_op_ends_block(op))
        op++;
    return op->b == SLOT_MONITOR;
}

/* Walks take turns: with blocks and with single instructions, and with all registers and with only those of perf. */
static void compare_walk(struct comparison *comparison, unsigned number)
{
    struct subject *subject = comparison->subject;
    subject->get(subject, &comparison->state, true);
    block_cache_free(&comparison->cache);
    comparison->cache.instruction_limit = number % 4 ? BLOCK_INSTRUCTION_LIMIT : 1;
    if (!comparison_start(comparison, number % 3 == 2))
        return;
    uint64_t until = comparison->instructions + WALK_LENGTH, wrong_before = comparison->wrong_values;
    enum walk_stop stop = WALK_GOES_ON;
    const struct code_block *block = NULL;
    while (comparison->instructions < until && (block = comparison_interpret(comparison, &stop)))
        if (stores_exclusively(block) || comparison_would_harm(comparison, block) ||
            !comparison_follow(comparison, block) || comparison->wrong_values > wrong_before)
            return;
    if (block)
        comparison_check_memory(comparison, block);
    else
        printf("stop %d at %#" PRIx64 "%s\n", stop, comparison->walker.address,
               number % 3 == 2 ? " as under perf" : "");
}

/* The program has two words in this file: its count of operations, and 1 once it is ready to be stepped. */
static void count_instructions(struct subject *subject, uint64_t least, unsigned microseconds)
{
    int fd = open("operations", O_RDONLY);
    const volatile uint64_t *words = mmap(NULL, 2 * sizeof *words, PROT_READ, MAP_SHARED, fd, 0);
    INSIST(words != MAP_FAILED);
    subject->resume(subject);
    while (!words[1])
        usleep(microseconds);
    INSIST(subject->run(subject, microseconds));
    uint64_t first = words[0], steps = 0;
    while (words[0] == first)
        INSIST(subject->step(subject));
    first = words[0];
    for (uint64_t last = first; steps < least || words[0] == last; steps++) {
        last = words[0];
        INSIST(subject->step(subject));
    }
    printf("%f\n", (double)steps / (double)(words[0] - first));
}

int main(int count, char **words)
{
    INSIST(count > 4);
    uint64_t instructions = strtoull(words[2], NULL, 10), setting = strtoull(words[3], NULL, 10);
    bool is_emulated = text_equal(words[4], "qemu-aarch64");
    static struct comparison comparison;
    comparison.subject = (is_emulated ? subject_start_emulated : subject_start_traced)(words + 4);
    if (text_equal(words[1], "count")) {
        count_instructions(comparison.subject, instructions, (unsigned)setting);
        comparison_free(&comparison);
        return 0;
    }
    if (text_equal(words[1], "random"))
        random_instructions_compare(&comparison, setting, instructions);
    else
        for (unsigned number = 0;
             comparison.instructions < instructions && comparison.subject->run(comparison.subject, (unsigned)setting);
             number++)
            compare_walk(&comparison, number);
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", comparison.instructions, comparison.evex_instructions,
           comparison.known_bits, comparison.wrong_values);
    comparison_free(&comparison);
    return 0;
}
