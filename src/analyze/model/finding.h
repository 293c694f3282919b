/* A finding says why some of the time is spent, where in the user's code that can be changed, and what to try. */
#pragma once

#include "analyze/model/frame.h"
#include "analyze/model/loop.h"
#include "profile/model/code.h"

/* Each row has the kind, its name in JSON, and whether the instructions that take its time also show its cause. */
#define FINDING_KINDS(ROW)                                                                                             \
    ROW(FINDING_UNPREDICTABLE_BRANCH, "unpredictable-branch", true)                                                    \
    ROW(FINDING_STRIDED_ACCESS, "strided-access", true)                                                                \
    ROW(FINDING_SCATTERED_ACCESS, "scattered-access", true)                                                            \
    ROW(FINDING_POINTER_CHASING, "pointer-chasing", true)                                                              \
    ROW(FINDING_FALSE_SHARING, "false-sharing", true)                                                                  \
    ROW(FINDING_TRUE_SHARING, "true-sharing", true)                                                                    \
    ROW(FINDING_DEPENDENCY_CHAIN, "dependency-chain", true)                                                            \
    ROW(FINDING_DIVISION, "division", true)                                                                            \
    ROW(FINDING_NOT_VECTORISED, "not-vectorised", true)                                                                \
    ROW(FINDING_MEGAMORPHIC_CALL, "megamorphic-call", true)                                                            \
    ROW(FINDING_NOT_INLINED, "not-inlined", true)                                                                      \
    ROW(FINDING_ALLOCATION, "allocation", false)                                                                       \
    ROW(FINDING_GC, "gc", false)                                                                                       \
    ROW(FINDING_EXCEPTIONS, "exceptions", false)                                                                       \
    ROW(FINDING_DEOPTIMISATION, "deoptimisation", false)                                                               \
    ROW(FINDING_NOT_COMPILED, "not-compiled", false)                                                                   \
    ROW(FINDING_LOCK_CONTENTION, "lock-contention", false)                                                             \
    ROW(FINDING_WAITING, "waiting", false)                                                                             \
    ROW(FINDING_PAGE_FAULTS, "page-faults", false)                                                                     \
    ROW(FINDING_SYSTEM_CALLS, "system-calls", false)

enum finding_kind {
#define KIND_OF(kind, name, shows) kind,
    FINDING_KINDS(KIND_OF)
#undef KIND_OF
        FINDING_KIND_COUNT
};

/* A finding is shown if the recording proves its cause, and likely if that is inferred. */
enum certainty { CERTAINTY_LIKELY, CERTAINTY_SHOWN };

struct code_place {
    const struct code *code;
    uint32_t offset;
};

/* A frame, and the code that it is of. */
struct code_line {
    const struct code *code;
    struct frame *frame;
};

/* One thread's part of a cache line. The masks have a bit for each byte. */
struct line_user {
    const char *thread, *data; /* `data` is NULL if it has no name. */
    uint64_t read_bytes, written_bytes;
};

/* The evidence as figures, for a view that draws it. Whatever does not apply to a kind is all zeros. */
struct finding_figures {
    struct line_user users[2];
    struct share_list targets; /* These are a call's receivers, or where it or a jump goes. */
    double taken, mispredicted;
    struct carried_chain chain;
};

enum { EVIDENCE_LIMIT = 6 };

struct finding {
    enum finding_kind kind;
    enum certainty certainty;
    double share; /* This is of the first event, or of the threads' wall time for a finding of waiting or of a lock. */
    struct code_line line;                /* This is where the user would make the change. It may be all NULL. */
    struct code_place place;              /* This is the instruction to look at first. Its code may be NULL. */
    const char *summary;                  /* This is a phrase such as "Unpredictable branch", without the line. */
    const char *advice;                   /* This is a sentence that can follow "Try: ", and so starts in lower case. */
    const char *evidence[EVIDENCE_LIMIT]; /* These are whole sentences with figures. */
    size_t evidence_count;
    struct finding_figures figures;
    VECTOR(struct code_place) marks; /* A listing gives the finding's number beside these instructions. */
};

/* Why there could be no findings, or only some kinds. */
enum findings_limit {
    FINDINGS_UNLIMITED,
    FINDINGS_LACK_FIGURES,
    FINDINGS_LACK_KERNEL,
    FINDINGS_LACK_LOOK_AHEAD,
    FINDINGS_LACK_CODE,
    FINDINGS_LACK_TIME,
    FINDINGS_LACK_SAMPLES,
};

struct findings {
    VECTOR(struct finding) all; /* The greatest share comes first. */
    enum findings_limit limit;
    double unjudged_share; /* This share of the time lacks figures, or is in a kernel that was not sampled. */
};

/* Smaller findings are left out. */
#define SMALLEST_FINDING_SHARE 0.02

const char *finding_kind_name(enum finding_kind kind);
bool finding_kind_shows_in_listing(enum finding_kind kind);

const char *certainty_name(enum certainty certainty);

/* Returns the number, from 1, of the first finding that marks an instruction, or 0. */
size_t findings_number_at(const struct findings *findings, const struct code *code, uint32_t offset);

void findings_free(struct findings *findings);
