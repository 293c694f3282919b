#include "analyze/findings/tier_times.h"

#include "analyze/findings/surroundings.h"
#include "profile/model/library_role.h"

static struct method_time *method_of(struct tier_times *times, const struct code *code)
{
    if (!map_get(&times->numbers, (uintptr_t)code->name, (uintptr_t)code->signature)) {
        vector_push(&times->methods, {.code = code});
        map_set(&times->numbers, (uintptr_t)code->name, (uintptr_t)code->signature, times->methods.count);
    }
    return &times->methods.items[map_get(&times->numbers, (uintptr_t)code->name, (uintptr_t)code->signature) - 1];
}

static void offer_place(struct method_time *method, struct code_place place, uint64_t weight)
{
    if (weight <= method->hottest_weight)
        return;
    method->hottest = place;
    method->hottest_weight = weight;
}

/* One bytecode has samples at many of the interpreter's addresses, which `by_site` adds up. */
static void add_interpreted(struct tier_times *times, const struct report *report, const struct code *interpreter,
                            struct map *by_site)
{
    vector_each (address, &interpreter->sampled_addresses) {
        double share = address->event ? 0 : report_share(report, &address->tally, 0);
        times->shares[TIER_INTERPRETER] += share;
        const struct call_site *site =
            address->interpreted ? &report->profile->calls.sites.items[address->interpreted - 1] : NULL;
        if (address->event || !site || !(site->code->flags & CODE_BYTECODES))
            continue;
        struct method_time *method = method_of(times, site->code);
        method->shares[TIER_INTERPRETER] += share;
        uint64_t weight = map_get(by_site, address->interpreted, 0) + address->tally.weight;
        map_set(by_site, address->interpreted, 0, weight);
        offer_place(method, (struct code_place){.code = site->code, .offset = site->offset}, weight);
    }
}

static void add_compiled(struct tier_times *times, const struct finding_search *search, const struct code *code)
{
    struct method_time *method = method_of(times, code);
    struct tally tally = code_first_tally(code);
    double share = report_share(search->report, &tally, 0);
    method->has_code[code->tier] = true;
    method->shares[code->tier] += share;
    times->shares[code->tier] += share;
    const struct code_analysis *analysis = code->tier < TIER_C2 && share > 0 ? search_analysis(search, code) : NULL;
    for (size_t i = 0; analysis && i < analysis->decoded->sampled.count; i++) {
        const struct instruction_samples *sampled = &analysis->decoded->sampled.items[i];
        offer_place(method,
                    (struct code_place){.code = code, .offset = analysis_offset(analysis, sampled->instruction)},
                    sampled->blamed->weight);
    }
}

static double share_in_java(const struct tier_times *times)
{
    return share_of_warming(times->shares) + times->shares[TIER_PLAIN_C1] + times->shares[TIER_C2];
}

static void tier_times_free(struct tier_times *times)
{
    vector_free(&times->methods);
    map_free(&times->numbers);
}

static void weigh_jvms(jvm_times *jvms)
{
    size_t kept = 0;
    double all = 0;
    vector_each (times, jvms) {
        if (times->methods.count && share_in_java(times) > 0) {
            all += share_in_java(times);
            jvms->items[kept++] = *times;
        } else {
            tier_times_free(times);
        }
    }
    jvms->count = kept;
    vector_each (times, jvms)
        times->part = share_in_java(times) / all;
}

static uint64_t identity_of(const struct code *method)
{
    const uint64_t parts[] = {(uintptr_t)method->signature, method->bytecode_size};
    return hash_bytes(parts, sizeof parts);
}

/* Forks of one program differ by chance in a method's hottest line, which would split one finding into several. */
static void agree_on_places(jvm_times *jvms)
{
    AUTO(map_free) struct map hottest = {0};
    vector_each (times, jvms)
        vector_each (method, &times->methods) {
            const struct method_time *best =
                map_get_pointer(&hottest, (uintptr_t)method->code->name, identity_of(method->code));
            if (!best || method->hottest_weight > best->hottest_weight)
                map_set_pointer(&hottest, (uintptr_t)method->code->name, identity_of(method->code), method);
        }
    vector_each (times, jvms)
        vector_each (method, &times->methods) {
            const struct method_time *best =
                map_get_pointer(&hottest, (uintptr_t)method->code->name, identity_of(method->code));
            if (best && method->code->bytecode_size)
                method->hottest = best->hottest;
        }
}

jvm_times jvm_times_of(const struct finding_search *search)
{
    jvm_times jvms = {0};
    AUTO(map_free) struct map by_site = {0};
    AUTO(map_free) struct map numbers = {0};
    vector_each (each, &search->report->profile->codes) {
        const struct code *code = *each;
        if (code->kind == KIND_NATIVE || code->kind == KIND_KERNEL)
            continue;
        if (!map_get(&numbers, (uintptr_t)code->runtime, 0)) {
            vector_push(&jvms,
                        {.runtime = code->runtime, .pid = code->pid, .restraint = compiler_restraint(code->runtime)});
            map_set(&numbers, (uintptr_t)code->runtime, 0, jvms.count);
        }
        struct tier_times *times = &jvms.items[map_get(&numbers, (uintptr_t)code->runtime, 0) - 1];
        if (code->flags & CODE_BYTECODES)
            method_of(times, code);
        else if (code->producer == PRODUCER_INTERPRETER)
            add_interpreted(times, search->report, code, &by_site);
        else if (code_is_hotspots(code) && code->tier >= TIER_PLAIN_C1 && code->tier <= TIER_C2)
            add_compiled(times, search, code);
    }
    weigh_jvms(&jvms);
    agree_on_places(&jvms);
    return jvms;
}

const struct method_time *tier_times_find(const struct tier_times *times, const char *method, const char *signature)
{
    size_t number = map_get(&times->numbers, (uintptr_t)method, (uintptr_t)signature);
    return number ? &times->methods.items[number - 1] : NULL;
}

double share_of_warming(const double shares[TIER_COUNT])
{
    return shares[TIER_INTERPRETER] + shares[TIER_COUNTING_C1] + shares[TIER_PROFILING_C1];
}

bool method_time_is_programs_own(const struct method_time *method)
{
    return method_is_programs_own(method->code, method->code->name, NULL);
}

void finding_locate_in_method(struct finding_search *search, struct finding *finding, const struct method_time *method)
{
    if (method->hottest.code) {
        finding_locate(search, finding, method->hottest.code, method->hottest.offset);
        return;
    }
    struct frame whole = {.method = method->code->name, .signature = method->code->signature, .bci = -1};
    finding->line = (struct code_line){.code = method->code, .frame = arena_copy(search->arena, &whole, sizeof whole)};
}

void finding_tell_of_jvm(struct finding_search *search, struct finding *finding, const struct tier_times *times)
{
    if (times->part < 0.99)
        finding_tell(search, finding, "That is in one of several JVMs.");
}

void jvm_times_free(jvm_times *jvms)
{
    vector_each (times, jvms)
        tier_times_free(times);
    vector_free(jvms);
}
