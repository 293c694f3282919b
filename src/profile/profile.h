/* Recordings turned into samples per instruction address. Every selected sample is in exactly one spot. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "isa/isa.h"
#include "profile/calls.h"
#include "profile/runtime.h"
#include "profile/timeline.h"
#include "recording/reader.h"

/* The samples of one event at one address. */
struct spot {
    uint32_t offset;
    uint16_t event;
    bool exact;
    struct tally tally;
};

enum code_kind { KIND_JIT, KIND_RUNTIME, KIND_NATIVE, KIND_KERNEL, KIND_UNKNOWN };

/* Why samples have no function. Their code is then a stand-in for the page that they fell in. */
enum gap {
    GAP_NONE,
    GAP_NOT_STORED,
    GAP_KERNEL_HIDDEN,
    GAP_KERNEL_UNNAMED,
    GAP_UNDESCRIBED,
    GAP_UNMAPPED,
    GAP_GUEST,
    GAP_COUNT
};

/* A function, or one compilation of a method. Its strings are interned in the profile's arena, or NULL. */
struct code {
    const char *name, *signature, *source;
    enum code_kind kind;
    enum gap gap;
    uint64_t address, size;
    uint32_t pid; /* 0 if it was sampled in several processes, or in none. */
    const char *process_name;
    uint64_t flags, tier, compile_id, osr_bci, entry_offset, stub_offset;
    struct bytes bytes, references, lines, remarks;
    const struct runtime *runtime; /* That generated it, or NULL. */
    const char *missing;           /* Why it has neither bytes nor, among its remarks, instructions. */
    bool is_late;                  /* Compiled after the first selected window began. */
    size_t number;                 /* Its place in the profile, which settles ties. */
    VECTOR(struct spot) spots;     /* In order of offset. */
};

struct pmu_share {
    const char *pmu;
    struct tally tally;
};

struct profile_event {
    const char *name;
    uint64_t flags, frequency;
    struct tally total;
    struct tally unfiltered; /* The whole run's, for comparing with its CPU time. */
    struct tally guessed;    /* Samples at an address that had more than one owner. */
    uint64_t lost, unfiltered_lost, throttles, throttled_time;
    uint64_t not_taken; /* Of `lost`: those that the kernel is known to have had no time for. */
    VECTOR(struct pmu_share) pmus;
};

/* Which samples count. */
struct selection {
    const char *window, *thread; /* NULL for all. */
    uint64_t from, to;           /* From the start of each recording. A `to` of 0 is its end. */
};

typedef VECTOR(const char *) name_vector;

/* What to keep beyond spots. Samples that have stacks always get call paths. */
enum detail { DETAIL_SPOTS, DETAIL_PATHS, DETAIL_TIMELINE };

struct profile {
    struct arena arena;
    struct selection selection;
    enum detail detail; /* Set it before the first recording. */
    size_t recording_count;
    const char *command, *architecture, *system, *processor, *sampler;
    const char *sampler_reason; /* Why the usual sampler could not be used. */
    const char *folder;         /* Where it was recorded. */
    uint64_t date;              /* When, in seconds since 1970; 0 if not known. */
    const struct isa *isa;      /* NULL if this hotasm cannot decode the architecture. */
    VECTOR(struct profile_event) events;
    VECTOR(struct code *) codes;
    VECTOR(struct diagnostic_record) recorded_diagnostics;
    struct cpu_time_record cpu_time;
    uint64_t duration, selected_duration;
    uint64_t window_count, open_windows, stray_window_ends, operations;
    bool operations_cut; /* --from or --to cut a window, so its operations no longer match its samples. */
    struct {
        uint64_t count, time;
    } activities[ACTIVITY_KIND_COUNT]; /* In the selected time. Spans of different threads add up. */
    name_vector window_names, thread_names;
    uint64_t truncated_recordings, damaged_frames, damaged_records;
    struct map shared_code;
    struct calls calls;
    struct timeline timeline;
    VECTOR(struct runtime *) runtimes;
};

NEVER_NULL struct profile *profile_new(const struct selection *selection);

/* Adds a recording's samples to those of the ones before. `name` is for messages. */
struct error *profile_add(struct profile *profile, struct reader *reader, const char *name);

/* Call after the last recording. */
void profile_seal(struct profile *profile);

/* All its samples of the first event. */
struct tally code_first_tally(const struct code *code);

/* True if one of HotSpot's compilers made it. */
bool code_is_hotspots(const struct code *code);

const char *code_kind_name(enum code_kind kind);

void profile_free(struct profile *profile);
DEFINE_AUTO_POINTER(struct profile, profile_free)
