/*
 * Imports DTrace's aggregations of stack() and ustack(). Each entry is its keys, then its count. A stack is a key of
 * one frame a line, innermost first; other keys, such as execname, stand on the lines around it, indented less.
 */
#include "base/text.h"
#include "import/common/importer.h"
#include "import/dtrace/dtrace_common.h"

#include <ctype.h>
#include <errno.h>

#define BLANKS " \t"

enum { FRAME_INDENT = 14, FRAMES_PER_COST = 32, SAMPLE_BUDGET = 16 << 20 };

/* A 32-bit key such as a pid ends in these columns, alone or after a string. A count is printed eight columns wider. */
enum { INTEGER_KEY_END = 9, INTEGER_KEY_AFTER_STRING_END = 61 };

/* A count on a line of its own ends in this column. */
enum { COUNT_END = 17 };

typedef VECTOR(struct named_frame) frame_list;

struct aggregation_import {
    struct import *import;
    struct input *input;
    uint16_t event;
    frame_list open;         /* This is the stack that is being read. */
    frame_list kernel, user; /* These are the entry's finished stacks. */
    const char *name;        /* This is the entry's last key that is a word. */
    /* A number with no stack before it is a key if a frame follows at once, and otherwise a count. */
    uint64_t number;
    bool has_number, has_begun, was_odd;
    size_t count_end; /* The last count ended in this column. */
    uint64_t budget, weighted_entries;
};

/* Cuts off the number that ends a line, after two blanks or alone. */
static bool take_count(char *text, uint64_t *count)
{
    char *digits = text + strlen(text);
    while (digits > text && isdigit((uint8_t)digits[-1]))
        digits--;
    size_t length = (size_t)(digits - text);
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    errno = 0;
    *count = strtoull(digits, NULL, 10);
    if (!*digits || errno || (length && text + length + 2 > digits))
        return false;
    text[length] = 0;
    return true;
}

static bool is_heading(const char *line)
{
    AUTO_FREE char *copy = string_copy(line);
    return dtrace_line_parse(copy).kind == DTRACE_HEADING;
}

static bool recognises(const struct file_head *head)
{
    bool follows_frame = false;
    vector_each (line, &head->lines) {
        AUTO_FREE char *copy = string_copy(*line);
        char *text = copy + strspn(copy, BLANKS);
        uint64_t count;
        struct dtrace_symbol symbol;
        bool has_count = take_count(text, &count), is_bare = !*text;
        /* A backtick in prose has a blank before it, or nothing. */
        size_t module = strcspn(text, BLANKS "`");
        bool is_frame = (!text[module] || (module && text[module] == '`')) && dtrace_symbol_parse(text, &symbol);
        if ((text_starts_with(text, "CPU") && is_heading(*line)) ||
            (has_count && (is_bare || text > copy) && follows_frame) || (has_count && is_frame && symbol.module))
            return true;
        follows_frame = is_frame;
    }
    return false;
}

static void abandon_entry(struct aggregation_import *state)
{
    if (state->kernel.count || state->user.count)
        input_skip_line(state->input);
    state->kernel.count = state->user.count = 0;
}

/* An entry has one stack of each kind at most. A second means that the first has lost its count. */
static void close_stack(struct aggregation_import *state)
{
    bool is_kernel = false;
    vector_each (frame, &state->open)
        is_kernel |= frame->is_kernel;
    frame_list *stack = is_kernel ? &state->kernel : &state->user;
    if (state->open.count && stack->count)
        abandon_entry(state);
    vector_each (frame, &state->open) {
        frame->is_kernel = is_kernel;
        vector_push(stack, *frame);
    }
    state->open.count = 0;
}

static void add_entry(struct aggregation_import *state, uint64_t count)
{
    close_stack(state);
    frame_list *frames = &state->kernel;
    vector_each (frame, &state->user)
        vector_push(frames, *frame);
    /* Each sample is written. An aggregation may also sum nanoseconds or bytes, which then become a weight. */
    uint64_t cost = 1 + frames->count / FRAMES_PER_COST;
    bool fits = count <= state->budget / cost;
    state->budget -= fits ? count * cost : 0;
    state->weighted_entries += !fits;
    uint32_t thread = state->name ? (uint32_t)hash_bytes(state->name, strlen(state->name)) | 1 : 0;
    if (count)
        named_sample_add(state->import, &(struct named_sample){.period = fits ? 1 : count,
                                                               .count = fits ? count : 1,
                                                               .tid = thread,
                                                               .event = state->event,
                                                               .thread_name = state->name,
                                                               .frames = frames->items,
                                                               .frame_count = frames->count});
    state->kernel.count = state->user.count = 0;
    state->name = NULL;
    state->has_begun = true;
}

static void add_frame(struct aggregation_import *state, struct named_frame frame)
{
    /* An unknown caller would end the stack, as a wild frame pointer does. Here it is usually a JIT's. */
    if (state->open.count && !frame.module && !frame.symbol)
        frame.symbol = "[unknown]";
    if (state->open.count < STACK_DEPTH_LIMIT)
        vector_push(&state->open, frame);
    state->has_number = false;
    state->has_begun = true;
}

static void settle_number(struct aggregation_import *state)
{
    if (state->has_number)
        add_entry(state, state->number);
    state->has_number = false;
}

static bool has_frames(const struct aggregation_import *state)
{
    return state->open.count || state->kernel.count || state->user.count;
}

/* Counts are aligned on the right, so one that has lost digits ends too early. */
static void note_count_end(struct aggregation_import *state, size_t end)
{
    state->input->ends_whole = end == (state->count_end ? state->count_end : COUNT_END);
    state->count_end = end;
}

/* Takes a line that ends in a number, with or without a word before it. */
static void take_number(struct aggregation_import *state, const char *key, uint64_t number, size_t end)
{
    settle_number(state);
    if (*key)
        state->name = arena_intern(&state->import->arena, key);
    if (has_frames(state)) {
        add_entry(state, number);
        note_count_end(state, end);
    } else if (end != INTEGER_KEY_END && end != INTEGER_KEY_AFTER_STRING_END) {
        state->number = number;
        state->has_number = true;
        note_count_end(state, end);
    }
}

/* Returns false if the line fits nowhere in an aggregation. */
static bool take_line(struct aggregation_import *state, char *line)
{
    char *text = line + strspn(line, BLANKS);
    size_t indent = (size_t)(text - line), end = strlen(line);
    uint64_t count;
    struct dtrace_symbol symbol;
    bool has_count = take_count(text, &count);
    AUTO_FREE char *copy = string_copy(text);
    if (dtrace_symbol_parse(copy, &symbol) && (indent || !strpbrk(symbol.module ? symbol.module : "", BLANKS))) {
        /* With a count, it is a key from func() or ufunc(). */
        if (has_count)
            settle_number(state);
        add_frame(state, dtrace_import_frame(state->import, &symbol));
        if (has_count) {
            add_entry(state, count);
            note_count_end(state, end);
        }
    } else if (has_count && (indent || (!*text && has_frames(state)))) {
        take_number(state, text, count, end);
    } else if (indent > FRAME_INDENT) {
        return *text == '[' && state->open.count; /* This is a ustack helper's remark on the frame above. */
    } else if (indent == FRAME_INDENT) {
        /* jstack() prints such frames. */
        add_frame(state,
                  (struct named_frame){.symbol = arena_intern(&state->import->arena, text), .is_generated = true});
    } else if (indent && !has_frames(state)) {
        settle_number(state);
        state->name = arena_intern(&state->import->arena, text);
    } else {
        return false;
    }
    return true;
}

static struct error *read_stacks(struct import *import, struct input *input)
{
    struct aggregation_import state = {.import = import, .input = input, .budget = SAMPLE_BUDGET};
    TRY(dtrace_import_event(import, 0, &state.event));
    for (char *line; (line = input_line(input));) {
        if (dtrace_import_message(import, input, line, state.event))
            continue;
        if (!*line || is_heading(line)) {
            settle_number(&state);
            close_stack(&state);
            /* The odd line stood where the count should have, and has been counted. */
            if (state.was_odd)
                state.kernel.count = state.user.count = 0;
            state.was_odd = false;
        } else if ((state.was_odd = !take_line(&state, line)) && state.has_begun) {
            input_skip_line(input);
        }
    }
    settle_number(&state);
    close_stack(&state);
    abandon_entry(&state);
    if (state.weighted_entries)
        import_diagnose(import, DIAGNOSTIC_SKIPPED_INPUT,
                        "The values of %s stack%s in %s are too large to be counts of samples, so each became one "
                        "sample of that weight. Shares hold; sample counts do not.",
                        text_count(state.weighted_entries).text, plural(state.weighted_entries), input->name);
    vector_free(&state.open);
    vector_free(&state.kernel);
    vector_free(&state.user);
    return NULL;
}

const struct importer dtrace_stacks_importer = {
    .name = "DTrace's stack aggregations", .stage = STAGE_SAMPLES, .recognises = recognises, .read = read_stacks};
