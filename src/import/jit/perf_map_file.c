/* Imports a perf map: names for generated code, without bytes or times. */
#include "formats/perf_map.h"
#include "import/common/code_file.h"
#include "import/common/importer.h"

enum { LOWEST_CODE_ADDRESS = 0x1000 };

static bool is_entry(const char *line)
{
    struct code_load load;
    return perf_map_parse_line(line, &load) == PERF_MAP_CODE && load.code.address >= LOWEST_CODE_ADDRESS &&
           *load.code.name;
}

static bool is_noise(const char *line)
{
    return perf_map_parse_line(line, &(struct code_load){0}) == PERF_MAP_BAD;
}

/* Two numbers and a word are common enough in other text, so they must be the bulk of it, or at least its end. */
static bool recognises(const struct file_head *head)
{
    size_t entries = file_head_count(head, is_entry);
    return entries > file_head_count(head, is_noise) || (entries > 1 && is_entry(*vector_last(&head->lines)));
}

static struct error *read_map(struct import *import, struct input *input)
{
    struct code_file file = {
        .import = import, .input = input, .missing = "a perf map has only names; have the runtime write a jitdump"};
    code_file_bind(&file, input->path ? perf_map_pid_in_path(input->path) : 0);
    for (const char *line; (line = input_line(input));) {
        struct code_load load;
        enum perf_map_line kind = perf_map_parse_line(line, &load);
        if (kind == PERF_MAP_CODE)
            code_file_add(&file, &load, TIMING_FALLBACK);
        else if (kind == PERF_MAP_BAD)
            input_skip_line(input);
    }
    code_file_finish(&file);
    return NULL;
}

const struct importer perf_map_importer = {
    .name = "a perf map", .stage = STAGE_NAMES, .recognises = recognises, .read = read_map};
