/* Allocation, and the collections that follow from it. Whichever of the two is the matter gets the one finding. */
#include "analyze/findings/inferred_callers.h"
#include "analyze/findings/java_allocation_advice.h"
#include "analyze/findings/overheads.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/stack_reader.h"
#include "base/text.h"

#define SMALLEST_ALLOCATION 0.04
#define SMALLEST_WITH_EFFECTS 0.05
#define LEAST_PLACED_PART 0.1
#define SMALLEST_COLLECTOR 0.15
#define MANY_FAULTS 0.25
#define NOTABLE_EFFECT 0.02
#define SMALLEST_ORPHAN_PART 0.05
/* Short-lived objects cost less to collect than to make. So a collector that takes far more is copying live ones. */
#define COLLECTOR_TO_ALLOCATION 2.0
/* A few collections may be those of a program that builds its data once. */
enum { FEWEST_PAUSES = 8 };

#define NATIVE_ALLOCATORS                                                                                              \
    TEXT_LIST("malloc", "calloc", "realloc", "operator new*", "*__rust_alloc*", "*__rust_realloc",                     \
              "runtime.newobject", "runtime.mallocgc*", "runtime.makeslice", "runtime.growslice")
#define YOUNG_COLLECTIONS                                                                                              \
    TEXT_LIST("*DefNew*", "*ScanClosure*", "G1ParScanThreadState::*", "*G1ScanCard*", "PSPromotionManager::*",         \
              "PSCardTable::*", "*PSPushContents*")
#define EXPLICIT_COLLECTIONS TEXT_LIST("java.lang.System::gc", "java.lang.Runtime::gc", "runtime.GC")

static bool gives_memory_back(const struct time_piece *piece)
{
    return text_matches_any(TEXT_LIST("*free*", "operator delete*", "*dealloc*"), piece->code->name);
}

/* The runtime's slow path runs once for each buffer that inline allocation has used up, so it goes where that goes. */
static void infer_orphans(struct finding_search *search, struct causes *causes)
{
    double in_allocators = 0;
    bool is_inline = search->family == FAMILY_JVM;
    vector_each (orphan, &causes->orphans) {
        bool is_method = is_inline && strchr(orphan->name, '.') && strstr(orphan->name, "::");
        if (is_method && orphan->share >= SMALLEST_ORPHAN_PART * causes->total)
            causes_infer(search, causes, TEXT_LIST(orphan->name), orphan->share, NULL);
        in_allocators += is_method ? 0 : orphan->share;
    }
    bool has_inline_lines = causes->total - causes_unplaced(causes) >= LEAST_PLACED_PART * causes->total;
    if (!is_inline)
        causes_infer(search, causes, NATIVE_ALLOCATORS, in_allocators, NULL);
    else if (!has_inline_lines)
        causes_infer(search, causes, TEXT_LIST("*new_*array*"), in_allocators, NULL);
}

static struct causes find_causes(struct finding_search *search)
{
    struct causes causes = {0};
    double freeing = 0;
    vector_each (piece, &search->report->time_totals.overheads) {
        if (!overhead_is_in(search, piece, row_of_kind(TIME_ALLOCATION)))
            continue;
        struct stack_reader reader = stack_reader_of_piece(search, piece);
        /* The line to change is the one that allocates. */
        if (gives_memory_back(piece) || stack_reader_passes(reader, TEXT_LIST("*free", "operator delete*"))) {
            freeing += piece_share(search, piece);
            continue;
        }
        causes_add_piece(search, &causes, piece, stack_reader_find_own(reader));
        causes_add_name(&causes, piece->subject, piece_share(search, piece));
    }
    if (causes.total + freeing >= NOTABLE_EFFECT / 2)
        infer_orphans(search, &causes);
    double scale = causes.total > 0 ? (causes.total + freeing) / causes.total : 1;
    vector_each (line, &causes.lines)
        line->share *= scale;
    causes.inferred *= scale;
    causes.total += freeing;
    causes_sort(&causes);
    return causes;
}

static const char *allocation_advice(const struct finding_search *search, const struct causes *causes,
                                     struct code_line line)
{
    enum runtime_family family = search->family;
    if (family == FAMILY_NATIVE)
        return "reuse the memory, keep it on the stack, or take it from a pool or an arena.";
    if (family == FAMILY_GO)
        return "reuse the objects, or keep them from escaping to the heap; go build -gcflags=-m says why they do.";
    if (family == FAMILY_OTHER_JIT)
        return "reuse objects and arrays in place of making new ones in the hot path.";
    return java_allocation_advice(search, causes, line);
}

static void tell_pauses(struct finding_search *search, struct finding *finding)
{
    const struct profile *profile = search->report->profile;
    struct activity_totals pauses = profile->activities[ACTIVITY_GC_PAUSE];
    if (pauses.count && pauses.time)
        finding_tell(
            search, finding, "%s pause%s stopped the program for %s of the wall time, and for %s on average.",
            text_count(pauses.count).text, plural(pauses.count),
            text_share((double)MIN(pauses.time, profile->selected_duration), (double)profile->selected_duration).text,
            text_duration((double)pauses.time / (double)pauses.count).text);
}

static void add_allocation(struct finding_search *search, const struct causes *causes, double collector)
{
    enum runtime_family family = search->family;
    struct finding *finding = causes_to_finding(search, causes, FINDING_ALLOCATION, CERTAINTY_SHOWN, "Allocation");
    double faults = heap_faults_take(search, causes->total);
    const char *classes = causes_list_names(search, causes);
    finding->share = MIN(causes->total + collector + faults, 1);
    finding_tell(search, finding, "%s takes %s of the time%s%s.",
                 family == FAMILY_NATIVE ? "Allocating and freeing" : "Allocating",
                 search_share_text(search, causes->total).text, classes ? ": " : "", classes ? classes : "");
    if (collector + faults >= NOTABLE_EFFECT)
        finding_tell(search, finding, "Collecting takes another %s%s.", search_share_text(search, collector).text,
                     faults >= NOTABLE_EFFECT ? arena_format(search->arena, ", and faults on the heap's new pages %s",
                                                             search_share_text(search, faults).text)
                                              : "");
    causes_tell_lines(search, finding, causes);
    finding->advice = allocation_advice(search, causes, finding->line);
}

/* A thread that asks for a collection waits for it, or does it. */
static struct causes find_requests(struct finding_search *search)
{
    const struct profile *profile = search->report->profile;
    struct causes causes = {0};
    vector_each (path, &profile->waits) {
        struct stack_reader reader = stack_reader_of_path(search, path);
        if (stack_reader_passes(reader, EXPLICIT_COLLECTIONS)) {
            causes.total += (double)path->tally.weight;
            causes_add_line(&causes, stack_reader_find_own(reader), (struct code_place){0}, (double)path->tally.weight);
        }
    }
    causes_sort(&causes);
    return causes;
}

/* V8 collects on the thread that allocates, so there the stacks of the collector itself lead to the line. */
static struct causes find_triggers(struct finding_search *search)
{
    struct causes causes = {0};
    vector_each (piece, &search->report->time_totals.overheads) {
        struct code_line own = piece->time.part == PART_COLLECTOR && piece->path
                                   ? stack_reader_find_own(stack_reader_of_piece(search, piece))
                                   : (struct code_line){0};
        if (own.frame)
            causes_add_piece(search, &causes, piece, own);
    }
    causes_sort(&causes);
    return causes;
}

static const char *gc_advice(enum runtime_family family)
{
    if (family == FAMILY_JVM)
        return "keep fewer objects alive, or for less long, or give the heap or its young part more room (-Xmx, -Xmn). "
               "-Xlog:gc tells the cause of each pause.";
    if (family == FAMILY_GO)
        return "keep fewer pointers alive, allocate less, or raise GOGC.";
    return "keep fewer objects alive, or for less long, or give the young generation more room, as Node's "
           "--max-semi-space-size and .NET's GCgen0size do.";
}

static void add_gc(struct finding_search *search, const struct causes *allocation, double collector)
{
    const struct profile *profile = search->report->profile;
    AUTO(causes_free) struct causes requests = find_requests(search);
    AUTO(causes_free) struct causes triggers = find_triggers(search);
    bool is_requested = requests.total > (double)profile->activities[ACTIVITY_GC_PAUSE].time / 2;
    const struct causes *causes = is_requested                                                     ? &requests
                                  : triggers.total > allocation->total && !allocation->names.count ? &triggers
                                                                                                   : allocation;
    /* Only allocation sets off a collection of the young objects. For any other, a few stray allocations are no proof.
     */
    struct tally young = functions_tally(search->report, YOUNG_COLLECTIONS);
    bool has_cause = causes != allocation || allocation->total >= SMALLEST_ORPHAN_PART * collector ||
                     (allocation->names.count && report_share(search->report, &young, 0) > collector / 4);
    struct finding *finding =
        causes_to_finding(search, has_cause ? causes : &(struct causes){0}, FINDING_GC, CERTAINTY_SHOWN,
                          is_requested                       ? "Collections on request"
                          : has_cause && causes->lines.count ? "Garbage collection, set off by allocation"
                                                             : "Garbage collection");
    const char *classes = has_cause && causes == allocation ? causes_list_names(search, allocation) : NULL;
    finding->share = MIN(collector + allocation->total, 1);
    const char *allocating =
        allocation->total >= NOTABLE_EFFECT / 2 || classes
            ? arena_format(search->arena, ", and allocating %s%s%s", search_share_text(search, allocation->total).text,
                           classes ? ": " : "", classes ? classes : "")
            : "";
    finding_tell(search, finding, "The collector takes %s of the CPU time%s.",
                 search_share_text(search, collector).text, allocating);
    tell_pauses(search, finding);
    causes_tell_lines(search, finding, causes);
    enum runtime_family family = search->family;
    if (!has_cause && family == FAMILY_JVM && allocation->total < NOTABLE_EFFECT / 2)
        finding_tell(search, finding, "Hardly anything is allocated, so look for a call of System.gc too.");
    finding->advice = !is_requested          ? gc_advice(family)
                      : family == FAMILY_JVM ? "remove the call, or run with -XX:+DisableExplicitGC."
                                             : "remove the call.";
    heap_faults_take(search, collector);
}

/* G1 looks again at each old object that a reference is stored into. That follows from stores, and not from garbage. */
static void add_refinement(struct finding_search *search, double collector, double refining)
{
    AUTO(causes_free) struct causes stores = {0};
    vector_each (piece, &search->report->time_totals.overheads)
        if (overhead_is_in(search, piece, row_of_kind(TIME_GC_BARRIERS)))
            causes_add_piece(search, &stores, piece, stack_reader_find_own(stack_reader_of_piece(search, piece)));
    causes_sort(&stores);
    struct finding *finding =
        causes_to_finding(search, &stores, FINDING_GC, CERTAINTY_SHOWN, "Stores of references that G1 must track");
    finding->share = MIN(collector + stores.total, 1);
    finding_tell(search, finding,
                 "The collector takes %s of the CPU time, and at least %s in scanning old objects that were written "
                 "to. The barriers of those stores take %s.",
                 search_share_text(search, collector).text, search_share_text(search, refining).text,
                 search_share_text(search, stores.total).text);
    causes_tell_lines(search, finding, &stores);
    finding->advice = "store references into long-lived objects less often, or run with -XX:+UseParallelGC, which "
                      "leaves that work to its pauses.";
    overhead_take_all(search, row_of_kind(TIME_GC_BARRIERS));
}

void find_allocation_or_gc(struct finding_search *search)
{
    const struct report *report = search->report;
    double collector = report_share(report, report->time_totals.parts[PART_COLLECTOR], 0),
           allocation = overhead_share(search, row_of_kind(TIME_ALLOCATION));
    struct tally refinement = functions_tally(report, TEXT_LIST("G1*efine*", "*G1ConcurrentRefine*"));
    if (collector >= SMALLEST_COLLECTOR && report_share(report, &refinement, 0) > collector / 2) {
        add_refinement(search, collector, report_share(report, &refinement, 0));
        collector = 0;
    }
    uint64_t pauses = report->profile->activities[ACTIVITY_GC_PAUSE].count;
    bool is_gc = collector >= SMALLEST_COLLECTOR && collector > COLLECTOR_TO_ALLOCATION * allocation &&
                 (!pauses || pauses >= FEWEST_PAUSES);
    /* What a collector spends beyond that is not the fault of this allocation. */
    double effect = MIN(collector, COLLECTOR_TO_ALLOCATION * allocation);
    double faults = heap_faults_share(search, allocation);
    bool explains_faults =
        faults > MANY_FAULTS && (allocation >= NOTABLE_EFFECT || keeps_filling_heap(search, allocation));
    if (!is_gc && !explains_faults &&
        (allocation < SMALLEST_ALLOCATION || allocation + effect + faults < SMALLEST_WITH_EFFECTS))
        return;
    AUTO(causes_free) struct causes causes = find_causes(search);
    if (is_gc)
        add_gc(search, &causes, collector);
    else
        add_allocation(search, &causes, effect);
    overhead_take_all(search, row_of_kind(TIME_ALLOCATION));
}
