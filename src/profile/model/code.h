/* One piece of code in a profile, with the samples at each of its addresses. */
#pragma once

#include "profile/model/observed_code.h"
#include "profile/model/runtime.h"
#include "profile/model/tally.h"
#include "recording/code_producer.h"

/* The samples of one event at one address. */
struct sampled_address {
    uint32_t offset;
    uint16_t event;
    bool exact;   /* The samples have no skid: this very instruction caused the event. */
    uint8_t role; /* This is the enum thread_role of their threads. */
    /* Samples at one address are kept apart by these two. Each is an index plus 1, or 0 for none. */
    uint32_t interpreted; /* This is the call site that stands for the bytecode that an interpreter ran. */
    uint32_t monitor;     /* This is the profile's class whose monitor was waited for. */
    struct tally tally;
};

enum code_kind { KIND_JIT, KIND_RUNTIME, KIND_NATIVE, KIND_KERNEL, KIND_UNKNOWN };

/* Why the recording has no function at a sampled address. The page around that address then stands in for one. */
enum gap {
    GAP_NONE,
    GAP_NOT_STORED,
    GAP_KERNEL_HIDDEN,
    GAP_KERNEL_UNNAMED,
    GAP_UNDESCRIBED,
    GAP_UNMAPPED,
    GAP_GUEST,
    GAP_NO_STACK, /* It stands for the waits that have no stack. */
    GAP_COUNT
};

/* A function, or one compilation of a method. Its strings are interned, and NULL where they are absent. */
struct code {
    const char *name, *signature;
    const char *origin; /* This names the file that holds it, or its producer. Reports call it the code's "source". */
    const char *path;   /* This is the path of a native function's file. */
    enum code_producer producer;
    enum code_kind kind;
    enum gap gap;
    uint64_t address, size;
    uint32_t pid; /* This is 0 if the code was sampled in several processes, or in none. */
    const char *process_name;
    uint64_t flags, tier, compile_id, osr_bci, entry_offset, stub_offset;
    uint64_t bytecode_size;                         /* This is that of a Java method, or 0 if it is not known. */
    const struct code *namesake;                    /* See jit_compilations_of. */
    struct bytes kept_calls;                        /* See recording/kept_calls.h. */
    struct bytes bytes, references, lines, remarks; /* These are encoded as in a recording. */
    const struct runtime *runtime;                  /* This is NULL unless a runtime generated it and gave facts. */
    const char *missing;      /* If it has neither bytes nor a listing of its instructions, this says why. */
    const char *why_no_lines; /* If debug data exists and could not be used, this says why. */
    bool is_late;             /* It was compiled after the first selected window began. */
    uint64_t identity;        /* With its address, this finds it in another profile of the same recordings. */
    size_t number;            /* Its index among the profile's codes settles ties. */
    VECTOR(struct sampled_address) sampled_addresses; /* They are in order of offset. */
    struct observed_code observed;
};

/* Sums its samples of the first event. */
struct tally code_first_tally(const struct code *code);

/* Tells whether C1 or C2 made it. */
bool code_is_from_c1_or_c2(const struct code *code);

/* Tells whether any of HotSpot's compilers made it. */
bool code_is_hotspots(const struct code *code);

/* Returns the name that JSON has for the kind. */
const char *code_kind_name(enum code_kind kind);
