#include "analyze/loops/llvm_mca.h"

#include "analyze/loops/llvm_processors.h"
#include "analyze/loops/usual_turn.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* A bound that is this much above what the ports and dispatch need is set by a chain. */
#define BEYOND_THROUGHPUT 1.2

enum { NEWEST_LLVM = 30, OLDEST_LLVM = 14, LONGEST_TURN = 600, OUTPUT_LIMIT = 1 << 20 };

/* Debian's plain name is of its oldest LLVM, which lacks the newer processors. */
static char *find_llvm_mca(void)
{
    for (int version = NEWEST_LLVM; version >= OLDEST_LLVM; version--) {
        AUTO_FREE char *name = string_format("llvm-mca-%d", version);
        char *path = path_find_program(name);
        if (path)
            return path;
    }
    return path_find_program("llvm-mca");
}

static void write_turn(FILE *file, const struct code_analysis *analysis, const struct usual_turn *turn)
{
    fputs("turn:\n", file);
    vector_each (index, &turn->instructions) {
        struct instruction_text text = decoded_code_text(analysis->decoded, analysis->isa, *index, SYNTAX_ATT);
        const char *last = strrchr(text.operands, ' ');
        if (analysis_instruction(analysis, *index)->has_target)
            fprintf(file, "%s %.*s turn\n", text.mnemonic, last ? (int)(last - text.operands) : 0, text.operands);
        else
            fprintf(file, "%s %s\n", text.mnemonic, text.operands);
    }
    rewind(file);
}

static struct mca_question start(char *const *arguments, FILE *input)
{
    int ends[2];
    if (file_pipe(ends, 0))
        return (struct mca_question){0};
    AUTO_CLOSE int from_child = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    bool has_started = !posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    file_close(&ends[1]);
    return has_started ? (struct mca_question){.child = child, .answer_fd = file_take(&from_child)}
                       : (struct mca_question){0};
}

static double number_after(const char *output, const char *label)
{
    const char *at = strstr(output, label);
    return at ? strtod(at + strlen(label), NULL) : NAN;
}

static const char *next_word(const char *at)
{
    at += strcspn(at, " \n");
    return at + strspn(at, " ");
}

/* The table has a row of labels such as "[3]", and a row of cycles. A list above it gives each label's name. */
static const char *busiest_port(const char *output, double *cycles, struct arena *arena)
{
    const char *table = strstr(output, "Resource pressure per iteration:\n"), *busiest = NULL;
    const char *label = table ? strchr(table, '\n') + 1 : NULL, *value = label ? strchr(label, '\n') : NULL;
    *cycles = 0;
    for (value = value ? value + 1 + strspn(value + 1, " ") : NULL; value && *label == '[';
         label = next_word(label), value = next_word(value))
        if (strtod(value, NULL) > *cycles) {
            *cycles = strtod(value, NULL);
            busiest = label;
        }
    AUTO_FREE char *entry = busiest ? string_format("\n%.*s ", (int)strcspn(busiest, " \n"), busiest) : NULL;
    const char *name = entry ? strstr(output, entry) : NULL;
    name = name ? strstr(name, "- ") : NULL;
    return name ? arena_format(arena, "port %.*s", (int)strcspn(name + 2, " \n"), name + 2) : NULL;
}

static struct mca_bound read_answer(const char *output, size_t instruction_count, struct arena *arena)
{
    double turns = number_after(output, "Iterations:"), port_cycles;
    double dispatch_cycles = number_after(output, "Total uOps:") / turns / number_after(output, "Dispatch Width:");
    const char *port = busiest_port(output, &port_cycles, arena);
    struct mca_bound bound = {.cycles = number_after(output, "Total Cycles:") / turns};
    /* Some versions skip an instruction that they cannot read. */
    if (!port || !isfinite(bound.cycles) ||
        !(number_after(output, "Instructions:") >= turns * (double)instruction_count))
        return (struct mca_bound){0};
    bound.limit = bound.cycles > BEYOND_THROUGHPUT * fmax(port_cycles, dispatch_cycles) ? "a chain"
                  : dispatch_cycles > port_cycles                                       ? "dispatch"
                                                                                        : port;
    return bound;
}

struct mca_question llvm_mca_ask(const struct code_analysis *analysis, uint32_t loop, const char *processor_id)
{
    const char *processor = llvm_processor_name(processor_id);
    AUTO(usual_turn_free) struct usual_turn turn = usual_turn_find(analysis, loop);
    if (!processor || !turn.instructions.count || turn.instructions.count > LONGEST_TURN || turn.has_call)
        return (struct mca_question){0};
    AUTO_FREE char *program = find_llvm_mca();
    FILE *input = program ? tmpfile() : NULL;
    if (!input)
        return (struct mca_question){0};
    write_turn(input, analysis, &turn);
    AUTO_FREE char *triple = string_format("-mtriple=%s", analysis->isa->name);
    AUTO_FREE char *cpu = string_format("-mcpu=%s", processor);
    /* Enough turns are run that filling the pipeline does not count. */
    AUTO_FREE char *turns = string_format("-iterations=%zu", MAX(4000 / turn.instructions.count, 30));
    struct mca_question question =
        start((char *const[]){program, triple, cpu, turns, (char[]){"-instruction-info=false"}, NULL}, input);
    fclose(input);
    question.processor = processor;
    question.instruction_count = turn.instructions.count;
    return question;
}

struct mca_bound llvm_mca_await(struct mca_question question, struct arena *arena)
{
    if (!question.child)
        return (struct mca_bound){0};
    AUTO(buffer_free) struct buffer output = {0};
    file_read_some(question.answer_fd, OUTPUT_LIMIT, &output);
    file_close(&question.answer_fd);
    while (waitpid(question.child, NULL, 0) < 0 && errno == EINTR)
        continue;
    struct mca_bound bound = read_answer(buffer_text(&output), question.instruction_count, arena);
    bound.processor = bound.limit ? question.processor : NULL;
    return bound;
}
