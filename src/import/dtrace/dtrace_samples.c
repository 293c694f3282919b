/* Imports DTrace output with a line for each sample: that of hotasm's own script, or of JMH's dtraceasm. */
#include "base/clock.h"
#include "capture/kernel/dtrace_kernel.h"
#include "formats/dtrace_message.h"
#include "import/common/importer.h"
#include "import/dtrace/dtrace_common.h"

struct sample_lines_import {
    struct import *import;
    struct input *input;
    struct dtrace_kernel kernel;
    struct map named; /* This holds the frames that dtraceasm has given a module, by pid and address. */
    uint16_t event;
    uint64_t script_samples, user_samples;
    bool has_begun, has_ended;
};

static bool is_data(const char *text)
{
    AUTO_FREE char *copy = string_copy(text);
    enum dtrace_line_kind kind = dtrace_line_parse(copy).kind;
    return kind == DTRACE_READY || kind == DTRACE_SAMPLE || kind == DTRACE_NAMED_SAMPLE;
}

static bool recognises(const struct file_head *head)
{
    return file_head_count(head, is_data);
}

/* dtrace finds names as it prints, so those of a process's last second are bare, unless an earlier line had them. */
static struct named_frame dtraceasm_frame(struct sample_lines_import *state, const struct dtrace_line *line)
{
    struct named_frame *known = map_get_pointer(&state->named, line->pid, line->address);
    if (!line->symbol.module)
        return known ? *known : (struct named_frame){.address = line->address};
    if (!known) {
        known = arena_zeroed(&state->import->arena, 1, sizeof *known);
        map_set_pointer(&state->named, line->pid, line->address, known);
    }
    *known = dtrace_import_frame(state->import, &line->symbol);
    known->address = line->address;
    known->has_offset = line->symbol.offset; /* It prints ufunc(), which is the function without the offset. */
    known->is_kernel = false;
    return *known;
}

static struct error *take_sample(struct sample_lines_import *state, const struct dtrace_line *line)
{
    uint64_t rate = line->rate <= SECOND ? line->rate : 0;
    TRY(dtrace_import_event(state->import, rate, &state->event));
    struct named_frame frame = {.address = line->address, .is_kernel = line->is_kernel};
    if (line->kind == DTRACE_VOID_SAMPLE) {
        writer_add(
            state->import->writer,
            &(struct record){
                .type = RECORD_LOSS,
                .loss = {.time = line->time, .event = state->event, .kind = LOSS_SAMPLES, .count = 1, .duration = 1}});
        return NULL;
    }
    if (line->kind == DTRACE_NAMED_SAMPLE) {
        frame = dtraceasm_frame(state, line);
    } else if (line->is_kernel) {
        dtrace_kernel_add_sample(&state->kernel, line->address);
    }
    state->script_samples += line->kind == DTRACE_SAMPLE;
    state->user_samples += line->kind == DTRACE_SAMPLE && !line->is_kernel;
    named_sample_add(state->import, &(struct named_sample){.time = line->time,
                                                           .period = rate ? SECOND / rate : 1,
                                                           .pid = line->pid,
                                                           .tid = line->tid ? line->tid : line->pid,
                                                           .event = state->event,
                                                           .frames = &frame,
                                                           .frame_count = 1});
    return NULL;
}

static struct error *take_line(struct sample_lines_import *state, char *text)
{
    /* Our script's only aggregation holds the kernel's names, so its drops cost no samples. */
    if (dtrace_message_parse(text).kind == DTRACE_SAYS_OTHER_DROPS ||
        dtrace_import_message(state->import, state->input, text, state->event))
        return NULL;
    struct dtrace_line line = dtrace_line_parse(text);
    bool is_sample = line.kind == DTRACE_SAMPLE || line.kind == DTRACE_VOID_SAMPLE || line.kind == DTRACE_NAMED_SAMPLE;
    /* What is left of a cut line may read well, as another address or name. */
    bool is_unfinished = state->input->line_is_unfinished;
    bool may_be_cut = is_unfinished && (line.kind == DTRACE_SAMPLE || line.kind == DTRACE_KERNEL_NAME);
    if (is_unfinished)
        line.symbol = (struct dtrace_symbol){0};
    if (may_be_cut || (line.kind == DTRACE_MALFORMED && state->has_begun))
        input_skip_line(state->input);
    else if (is_sample)
        TRY(take_sample(state, &line));
    else if (line.kind == DTRACE_KERNEL_NAME)
        dtrace_kernel_add_name(&state->kernel, &line);
    state->has_begun |= line.kind != DTRACE_MALFORMED && line.kind != DTRACE_BLANK;
    state->input->ends_whole = line.kind == DTRACE_END;
    state->has_ended |= line.kind == DTRACE_END;
    return NULL;
}

static struct error *read_samples(struct import *import, struct input *input)
{
    struct sample_lines_import state = {.import = import, .input = input};
    struct error *error = NULL;
    for (char *text; !error && (text = input_line(input));)
        error = take_line(&state, text);
    dtrace_kernel_store_names(&state.kernel, import->writer, "dtrace gave none",
                              "DTrace gives the kernel's names, and not its code");
    dtrace_kernel_free(&state.kernel);
    map_free(&state.named);
    if (state.script_samples && !state.has_ended)
        import_diagnose(import, DIAGNOSTIC_TRUNCATED,
                        "%s has no END line, so it may lack the last samples and the kernel's names. Stop dtrace with "
                        "one Ctrl-C, and wait for it.",
                        input->name);
    if (state.user_samples && !import->has_code_files)
        import_diagnose(import, DIAGNOSTIC_UNKNOWN_CODE,
                        "%s has only addresses for the program's own code. Import a perf map, a jitdump or a "
                        "PrintAssembly log together with it, or use hotasm record --sampler dtrace.",
                        input->name);
    return error;
}

const struct importer dtrace_samples_importer = {
    .name = "DTrace's sample lines", .stage = STAGE_SAMPLES, .recognises = recognises, .read = read_samples};
