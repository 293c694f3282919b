/* Notes on instructions: their kinds, what each kind means, and which kind of time it counts as. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Where an instruction has several, the first that is not TIME_WORK decides what its time counts as. */
enum note_kind {
    NOTE_GC_BARRIER,
    NOTE_ALLOCATION,
    NOTE_MONITOR,
    NOTE_SAFEPOINT_POLL,
    NOTE_ENTRY_BARRIER,
    NOTE_STACK_BANG,
    NOTE_INLINE_CACHE,
    NOTE_ARRAY_LENGTH,
    NOTE_ARRAY_ELEMENT,
    NOTE_FIELD,
    NOTE_RANGE_CHECK,
    NOTE_TYPE_CHECK,
    NOTE_NULL_CHECK,
    NOTE_UNCOMMON_TRAP,
    NOTE_SPILL,
    NOTE_ATOMIC,
    NOTE_FENCE,
    NOTE_DIVISION,
    NOTE_CALL,
    NOTE_NOT_INLINED,
    NOTE_SYMBOL,
    NOTE_COMMENT,
    NOTE_CONSTANT,
    /* No instruction has the last three kinds. The page shows other facts as if they were notes. */
    NOTE_OBSERVED,
    NOTE_CHAIN,
    NOTE_FINDING,
    NOTE_KIND_COUNT
};

enum time_kind {
    TIME_WORK,
    TIME_CHECKS,
    TIME_GC_BARRIERS,
    TIME_ALLOCATION,
    TIME_LOCKS,
    TIME_SAFEPOINTS,
    TIME_SPILLS,
    TIME_CALLS,
    TIME_RUNTIME,
    TIME_KERNEL,
    TIME_UNEXAMINED,
    TIME_KIND_COUNT
};

/* The kinds TIME_RUNTIME and TIME_KERNEL are divided into these, and the others are not divided. */
enum time_part {
    PART_NONE,
    PART_COLLECTOR,
    PART_COMPILER,
    PART_INTERPRETER,
    PART_CONTINUATIONS,
    PART_INLINE_CACHES,
    PART_EXCEPTIONS,
    PART_DEOPTIMISATION,
    PART_CLASS_LOADING,
    PART_THREADS,
    PART_AGENTS,
    PART_OTHER_RUNTIME,
    PART_FAULTS,
    PART_PAGES,
    PART_SCHEDULING,
    PART_SYSTEM_CALLS,
    PART_INTERRUPTS,
    PART_OTHER_KERNEL,
    TIME_PART_COUNT
};

struct time_class {
    enum time_kind kind;
    enum time_part part;
};

struct kind_info {
    const char *name, *title; /* The name is for JSON, and the title is for people. */
    const char *explanation;
    enum time_kind time; /* For a kind of note, this is what its time counts as. For a part, it is the whole. */
};

extern const struct kind_info note_kinds[NOTE_KIND_COUNT], time_kinds[TIME_KIND_COUNT], time_parts[TIME_PART_COUNT];

/* Tells whether `time` is in the row that `row` names, which may be a whole kind. */
static inline bool time_class_is_in(struct time_class time, struct time_class row)
{
    return time.kind == row.kind && (!row.part || time.part == row.part);
}

/* An instruction's notes are a list, in the order of their kinds. */
struct note {
    enum note_kind kind;
    const char *text;
    struct note *next;
};

/* A set of kinds has one bit for each. */
typedef uint32_t note_set;
#define NOTE_BIT(kind) ((note_set)1 << (kind))

/* An instruction that has one of these is the JVM's own, whatever else it looks like. */
#define JVM_MACHINERY                                                                                                  \
    (NOTE_BIT(NOTE_GC_BARRIER) | NOTE_BIT(NOTE_ALLOCATION) | NOTE_BIT(NOTE_MONITOR) | NOTE_BIT(NOTE_SAFEPOINT_POLL) |  \
     NOTE_BIT(NOTE_ENTRY_BARRIER) | NOTE_BIT(NOTE_STACK_BANG) | NOTE_BIT(NOTE_INLINE_CACHE))
