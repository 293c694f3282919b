/* Whose code a finding is placed in, and the findings that need no look-ahead. */
#include "support.h"

#include "analyze/code/function_purposes.h"
#include "analyze/findings/blocked_threads.h"
#include "analyze/findings/made_up_methods.h"
#include "base/clock.h"
#include "profile/model/library_role.h"
#include "recording/line_table.h"
#include "recording/references.h"
#include "recording/time_slices.h"

enum { METHOD = 0x10000, OTHER_METHOD = 0x20000, KERNEL = 0x30000 };

static bool is_own(const char *method, const char *file, uint64_t flags)
{
    return method_is_programs_own(&(struct code){.kind = KIND_NATIVE, .origin = "a.out", .flags = flags}, method, file);
}

TEST(a_go_module_may_be_named_like_a_folder_of_the_library)
{
    static const char *const own[] = {"index/store.Total", "database.Open",        "database/internal/pool.(*Pool).Get",
                                      "image/resize.Box",  "log/store.Append",     "text.Wrap",
                                      "main.main",         "example.com/sort.Ints"};
    static const char *const library[] = {"index/suffixarray.New",
                                          "database/sql/driver.IsValue",
                                          "image.(*RGBA).At",
                                          "log.Printf",
                                          "runtime/internal/atomic.Xadd",
                                          "log/slog/internal/buffer.New",
                                          "slices.Sort[go.shape.*a/b.C]",
                                          "crypto/internal/fips140/sha256.block",
                                          "go/parser.ParseFile",
                                          "vendor/golang.org/x/net/idna.ToASCII"};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        assert_true(is_own(own[i], NULL, CODE_FROM_GO));
    for (size_t i = 0; i < COUNT_OF(library); i++)
        assert_false(is_own(library[i], NULL, CODE_FROM_GO));
}

TEST(what_a_toolchain_brings_is_not_the_programs)
{
    static const char *const files[] = {"/rust/deps/hashbrown-0.15.2/src/raw/mod.rs",
                                        "/rustc/4d91de4e/library/stdarch/crates/core_arch/src/x86/sse2.rs",
                                        "/usr/src/rustc-1.63.0/vendor/hashbrown/src/map.rs",
                                        "/usr/lib/gcc/x86_64-linux-gnu/12/include/emmintrin.h",
                                        "/usr/lib/llvm-14/lib/clang/14.0.6/include/emmintrin.h",
                                        "/opt/gcc/include/c++/13/bits/stl_tree.h"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_false(is_own("f", files[i], 0));
    assert_false(is_own("hashbrown::raw::RawTable<T,A>::reserve_rehash", NULL, 0));
    assert_true(is_own("f", "/home/me/rust/deps/src/lib.rs", 0));
    assert_true(is_own("f", "/home/me/include/table.h", 0));
}

static struct time_class time_of(const char *name)
{
    return function_purpose_of(&(struct code){.kind = KIND_NATIVE, .origin = "node", .name = name}).time;
}

TEST(making_an_error_in_v8_is_for_exceptions)
{
    assert_int_equal(time_of("v8::internal::Factory::NewSyntaxError").part, PART_EXCEPTIONS);
    assert_int_equal(time_of("v8::internal::Factory::NewError").part, PART_EXCEPTIONS);
    assert_int_equal(time_of("v8::internal::Factory::NewCallSiteInfo").part, PART_EXCEPTIONS);
    assert_int_equal(time_of("v8::internal::JsonParser<unsigned char>::ReportUnexpectedToken").part, PART_EXCEPTIONS);
    assert_int_equal(time_of("v8::internal::JsonParser<unsigned char>::ParseJson").kind, TIME_WORK);
    assert_int_equal(time_of("v8::internal::Factory::NewJSArray").kind, TIME_ALLOCATION);
}

/* Each frame is inlined into the one before it. */
struct test_frame {
    const char *method, *signature, *file;
    uint32_t line;
    int32_t bci;
    const char *bytecode;
    uint32_t offset; /* It has the code from here on. */
    bool is_outermost;
};

static uint64_t add_method(struct draft *draft, struct bytes bytes, const struct test_frame *frames, size_t count)
{
    uint64_t id = draft_add_code(
        draft,
        (struct code_record){
            .name = frames->method, .producer_name = code_producer_name(PRODUCER_C2), .address = METHOD, .pid = 1},
        bytes);
    AUTO(line_table_free) struct line_table lines = {0};
    AUTO(buffer_free) struct buffer encoded = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct test_frame *frame = &frames[i];
        vector_push(&lines.methods, {.name = frame->method, .signature = frame->signature, .file = frame->file});
        vector_push(&lines.frames, {.caller = i && !frame->is_outermost ? i - 1 : NO_FRAME,
                                    .method = i,
                                    .line = frame->line,
                                    .bci = frame->bci,
                                    .bytecode = frame->bytecode});
        if (i + 1 == count || frames[i + 1].offset > frame->offset)
            line_table_add_range(&lines, frame->offset, i);
    }
    line_table_encode(&encoded, &lines);
    writer_add(draft->writer, &(struct record){.type = RECORD_CODE_LINES,
                                               .code_lines = {.code = id, .table = buffer_bytes(&encoded)}});
    return id;
}

static void add_samples(struct draft *draft, uint64_t address, uint64_t milliseconds)
{
    for (uint64_t i = 1; i <= milliseconds; i++)
        writer_add_sample(draft->writer, &(struct sample){.time = i * MILLISECOND,
                                                          .address = address,
                                                          .period = MILLISECOND,
                                                          .pid = 1,
                                                          .tid = 1,
                                                          .mode = address == KERNEL ? MODE_KERNEL : MODE_USER});
}

/* Judges the first of some frames, which are all that a recording has. A class R is a record, and has a field x. */
static bool is_made_up(enum code_kind kind, const struct test_frame *frames, size_t count)
{
    struct draft draft = draft_new(0);
    add_method(&draft, BYTES("\x90\xc3"), frames, count);
    add_samples(&draft, METHOD, 1);
    writer_add(
        draft.writer,
        &(struct record){
            .type = RECORD_CLASS_LAYOUT,
            .class_layout = {.pid = 1, .name = "R", .super = "java.lang.Record", .fields = BYTES("\x0cx\0I\0")}});
    writer_add(
        draft.writer,
        &(struct record){
            .type = RECORD_CLASS_LAYOUT,
            .class_layout = {.pid = 1, .name = "K", .super = "java.lang.Object", .fields = BYTES("\x0cx\0I\0")}});
    AUTO_POINTER(report_discard) struct report *report = report_from_draft(&draft, NULL, NULL);
    AUTO(map_free) struct map known_lines = {0};
    struct code code = {.kind = kind, .runtime = report->profile->codes.items[0]->runtime};
    struct frame frame = {.method = frames->method,
                          .signature = frames->signature,
                          .file = frames->file,
                          .line = frames->line,
                          .bci = frames->bci,
                          .bytecode = frames->bytecode};
    return method_is_made_up(&(struct finding_search){.report = report,
                                                      .known_lines = &known_lines,
                                                      .family = kind == KIND_JIT ? FAMILY_JVM : FAMILY_NATIVE},
                             (struct code_line){.code = &code, .frame = &frame});
}

static void assert_made_up_unless_longer(enum code_kind kind, const struct test_frame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct test_frame longer[] = {frames[i], frames[i]};
        longer[1].line++;
        if (!is_made_up(kind, longer, 1) || is_made_up(kind, longer, 2))
            fail_msg("%s", frames[i].method);
    }
}

static void assert_written(enum code_kind kind, const struct test_frame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_made_up(kind, &frames[i], 1))
            fail_msg("%s", frames[i].method);
}

TEST(javac_and_kotlinc_make_methods_up)
{
    static const struct test_frame made_up[] = {
        {"a.B$E::valueOf", "(Ljava/lang/String;)La/B$E;", "B.java", 3, 3, "invokestatic"},
        {"a.B$E::values", "()[La/B$E;", "B.java", 3, 3, "invokevirtual"},
        {"B::<init>", "()V", "B.java", 3, 1, "invokespecial"},
        {"B::access$000", "(LB;)I", "B.java", 3, 1, "getfield"},
        {"R::x", "()I", "R.java", 3, 1, "getfield"},
        {"R::<init>", "(I)V", "R.java", 3, 6, "putfield"},
        {"R::hashCode", "()I", "R.java", 3, 1},
        {"R::equals", "(Ljava/lang/Object;)Z", "R.java", 3, 2, "invokedynamic"},
        {"K::getX", "()I", "K.kt", 3, 1, "getfield"},
        {"K::f$default", "(LK;IILjava/lang/Object;)V", "K.kt", 3, 9, "invokevirtual"}};
    static const struct test_frame written[] = {
        {"B::valueOf", "(Ljava/lang/String;)I", "B.java", 3, 3, "invokestatic"},
        {"B::<init>", "()V", "B.java", 3, 7, "newarray"},
        {"B::toString", "()Ljava/lang/String;", "B.java", 3, 4, "invokedynamic"},
        {"R::twice", "()I", "R.java", 3, 1, "getfield"},
        {"K::x", "()I", "K.java", 3, 1, "getfield"},
        {"B::lambda$f$0", "(I)I", "B.java", 3, 1, "iaload"}};
    assert_made_up_unless_longer(KIND_JIT, made_up, COUNT_OF(made_up));
    assert_written(KIND_JIT, written, COUNT_OF(written));
}

TEST(a_method_without_lines_is_a_bridge_only_if_its_file_has_some)
{
    struct test_frame frames[] = {{"B::f", "(Ljava/lang/Object;)I", "B.java", 0, 2},
                                  {"B::f", "(LB;)I", "B.java", 0, 1}};
    assert_false(is_made_up(KIND_JIT, frames, 2));
    frames[1].line = 7;
    assert_true(is_made_up(KIND_JIT, frames, 2));
    /* While it was interpreted, the bridge had its class's line. */
    frames[1].signature = frames[0].signature;
    assert_true(is_made_up(KIND_JIT, frames, 2));
}

TEST(native_compilers_make_methods_up)
{
    static const struct test_frame made_up[] = {
        {"Person::Person", "(Person const&)", "a.cc", 6},           {"Person::Person", "()", "a.cc", 6},
        {"a::Box<b::C, 2>::Box", "(a::Box<b::C, 2>&&)", "a.cc", 6}, {"Person::operator=", "(Person const&)", "a.cc", 6},
        {"(anonymous namespace)::Person::Person", NULL, "a.cc", 6}, {"Person::~Person", "()", "a.cc", 6}};
    static const struct test_frame written[] = {{"Person::Person", "(int)", "a.cc", 6},
                                                {"Person::Person", "(int, Person const&)", "a.cc", 6},
                                                {"Person::operator<", "(Person const&) const", "a.cc", 6},
                                                {"Person::name", "()", "a.cc", 6},
                                                {"main", NULL, "a.cc", 6}};
    assert_made_up_unless_longer(KIND_NATIVE, made_up, COUNT_OF(made_up));
    assert_written(KIND_NATIVE, written, COUNT_OF(written));
    assert_true(is_made_up(KIND_NATIVE, &(struct test_frame){"type:.eq.main.Key", NULL, "<autogenerated>", 1}, 1));
    assert_true(
        is_made_up(KIND_NATIVE, &(struct test_frame){"<a::B as core::clone::Clone>::clone", NULL, "a.rs", 1}, 1));
}

TEST(an_access_that_c2_filed_under_a_call_has_the_line_of_its_copy)
{
    /* The code is: add 0x10(%rsi,%rcx,4),%eax; add 0x14(%rsi,%rcx,4),%eax; add $2,%ecx; cmp %edx,%ecx; jl; ret. */
    static const struct test_frame frames[] = {{"B::f", "()V", "B.java", 7, 9, "invokestatic"},
                                               {"B::f", "()V", "B.java", 6, 4, "iaload", 4, true}};
    struct draft draft = draft_new(0);
    add_method(&draft, BYTES("\x03\x44\x8e\x10\x03\x44\x8e\x14\x83\xc1\x02\x39\xd1\x7c\xf1\xc3"), frames, 2);
    add_samples(&draft, METHOD + 4, 10);
    AUTO_POINTER(report_discard) struct report *report = report_from_draft(&draft, NULL, NULL);
    assert_int_equal(report->listed.items[0]->listing.items[0].frame->line, 6);
}

/* Line 5 calls a method, in which `allocating` of 1,000 ms go to allocating, and `faults` follow. */
static struct report *report_of_allocation(const char *callee, uint64_t allocating, uint64_t faults, uint64_t pauses,
                                           uint64_t event_flags)
{
    const struct test_frame frames[] = {{"B::f", "()V", "B.java", 5, 1, "invokevirtual"},
                                        {callee, "()V", "C.java", 9, 8, "newarray"}};
    struct draft draft = draft_new(event_flags);
    /*
     * The code is: mov 0x108(%r15),%rax; lea 0x10(%rax),%r10; cmp 0x118(%r15),%r10; jae; mov %r10,0x108(%r15);
     * prefetchw 0xc0(%r10); ret; call _new_array_Java; jmp.
     */
    struct bytes bytes =
        BYTES("\x49\x8b\x87\x08\x01\0\0\x4c\x8d\x50\x10\x4d\x3b\x97\x18\x01\0\0\x73\x10\x4d\x89\x97\x08\x01\0\0"
              "\x41\x0f\x0d\x8a\xc0\0\0\0\xc3\xe8\xd7\x0f\0\0\xeb\xf8");
    AUTO(buffer_free) struct buffer references = {0};
    references_add(&references, METHOD + 0x1000, "_new_array_Java");
    writer_add(draft.writer, &(struct record){.type = RECORD_CODE_BYTES,
                                              .code_bytes = {.code = add_method(&draft, bytes, frames, 2),
                                                             .bytes = bytes,
                                                             .references = buffer_bytes(&references)}});
    writer_add(draft.writer,
               &(struct record){.type = RECORD_MODULE, .module = {.id = MODULE_KERNEL, .path = "kernel"}});
    add_samples(&draft, METHOD + 7, allocating);
    draft_add_code(
        &draft,
        (struct code_record){
            .name = "B::rest", .producer_name = code_producer_name(PRODUCER_C2), .address = OTHER_METHOD, .pid = 1},
        BYTES("\x90\xc3"));
    add_samples(&draft, OTHER_METHOD, 1000 - allocating - faults);
    draft_add_code(&draft,
                   (struct code_record){
                       .name = "handle_mm_fault", .module = MODULE_KERNEL, .file_offset = KERNEL, .address = KERNEL},
                   BYTES("\x90\xc3"));
    if (event_flags & EVENT_NO_KERNEL)
        writer_add(draft.writer, &(struct record){.type = RECORD_CPU_TIME,
                                                  .cpu_time = {.total = SECOND,
                                                               .user = SECOND - faults * MILLISECOND,
                                                               .kernel = faults * MILLISECOND}});
    else
        add_samples(&draft, KERNEL, faults);
    for (uint64_t i = 1; i <= pauses; i++)
        writer_add(
            draft.writer,
            &(struct record){.type = RECORD_ACTIVITY,
                             .activity = {.kind = ACTIVITY_GC_PAUSE, .pid = 1, .end = i * MILLISECOND, .duration = 1}});
    return report_from_draft(&draft, NULL, NULL);
}

static const struct finding *first_finding(const struct report *report, enum finding_kind kind)
{
    assert_true(report->findings.all.count);
    assert_int_equal(report->findings.all.items->kind, kind);
    return report->findings.all.items;
}

TEST(little_allocation_explains_many_faults_if_the_heap_keeps_filling)
{
    AUTO_POINTER(report_discard) struct report *filling = report_of_allocation("B::g", 15, 630, 12, 0);
    AUTO_POINTER(report_discard) struct report *still = report_of_allocation("B::g", 15, 630, 0, 0);
    AUTO_POINTER(report_discard)
    struct report *direct = report_of_allocation("java.nio.DirectByteBuffer::put", 15, 630, 12, 0);
    assert_true(first_finding(filling, FINDING_ALLOCATION)->share > 0.64);
    first_finding(still, FINDING_PAGE_FAULTS);
    first_finding(direct, FINDING_PAGE_FAULTS);
}

TEST(advice_on_allocation_fits_the_library_that_allocates)
{
    static const char *const cases[][2] = {
        {"java.util.regex.Pattern::compile", "regular expression once"},
        {"java.lang.StringConcatHelper::newArray", "one StringBuilder"},
        {"jdk.internal.misc.Unsafe::allocateUninitializedArray0", "one StringBuilder"},
        {"java.util.ArrayList::grow", "final size"},
        {"java.math.BigInteger::add", "call it less often"},
        {"B::g", "reuse the object"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_POINTER(report_discard) struct report *report = report_of_allocation(cases[i][0], 400, 0, 0, 0);
        assert_contains(first_finding(report, FINDING_ALLOCATION)->advice, cases[i][1]);
    }
}

TEST(evidence_allows_for_a_hidden_kernel_as_the_share_does)
{
    AUTO_POINTER(report_discard) struct report *report = report_of_allocation("B::g", 100, 500, 0, EVENT_NO_KERNEL);
    const struct finding *finding = first_finding(report, FINDING_ALLOCATION);
    assert_true(finding->share > 0.099 && finding->share < 0.101);
    assert_contains(finding->evidence[0], "takes 10.0% of the time");
}

/* The loop's second load has `samples` of 1,000. `index` is an instruction of two bytes that comes before it. */
static bool is_called_scattered(const char *index, uint64_t samples, uint64_t threads)
{
    enum { FILLERS = 20, AFTER_LOAD = 3 + 2 * FILLERS + 2 + 3 };
    AUTO(buffer_free) struct buffer code = {0};
    buffer_print(&code, "\x8b\x14\x8e"); /* mov (%rsi,%rcx,4),%edx */
    for (int i = 0; i < FILLERS; i++)
        buffer_print(&code, "\xf7\xd2"); /* not %edx */
    buffer_print(&code, index);
    /* The rest is: mov (%rdi,%rdx,4),%ebx; add %ebx,%eax; inc %ecx; cmp %ebp,%ecx; jl; ret. */
    buffer_print(&code, "\x8b\x1c\x97\x01\xd8\xff\xc1\x39\xe9\x7c\xc8\xc3");
    struct draft draft = draft_new(0);
    draft_add_code(&draft, (struct code_record){.name = "f", .address = METHOD, .pid = 1}, buffer_bytes(&code));
    add_samples(&draft, METHOD + AFTER_LOAD, samples);
    add_samples(&draft, METHOD + 5, 1000 - samples);
    AUTO(buffer_free) struct buffer slices = {0};
    time_slices_encode(&slices, &(struct time_slice){.start = 1, .end = SECOND + 1, .running = SECOND}, 1);
    for (uint64_t tid = 1; tid <= threads; tid++)
        writer_add(draft.writer,
                   &(struct record){.type = RECORD_THREAD_TIMES,
                                    .thread_times = {.pid = 1, .tid = tid, .slices = buffer_bytes(&slices)}});
    AUTO_POINTER(report_discard) struct report *report = report_from_draft(&draft, NULL, NULL);
    const struct finding *first = report->findings.all.count ? report->findings.all.items : NULL;
    return first && first->kind == FINDING_SCATTERED_ACCESS && first->certainty == CERTAINTY_LIKELY;
}

TEST(samples_alone_tell_a_lookup_that_has_no_other_cause_to_wait)
{
    assert_true(is_called_scattered("\xf7\xd2", 950, 1));
    /* A prefetcher that follows lookups in order leaves this much. */
    assert_false(is_called_scattered("\xf7\xd2", 750, 1));
    /* Another thread may be writing the table. */
    assert_false(is_called_scattered("\xf7\xd2", 950, 2));
    /* With xor %ebx,%edx, each turn waits for the lookup before. With mov %ecx,%edx, they go in order. */
    assert_false(is_called_scattered("\x31\xda", 950, 1));
    assert_false(is_called_scattered("\x89\xca", 950, 1));
}

static size_t count_workers(uint64_t running_of_busiest)
{
    struct thread_time threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        threads[i] = (struct thread_time){.name = "worker",
                                          .running = i ? 2 * MILLISECOND : running_of_busiest,
                                          .blocked = 2 * SECOND,
                                          .longest_sleep = 20 * MILLISECOND};
    return find_workers(&(struct profile){.threads.all = {.items = threads, .count = COUNT_OF(threads)}}).count;
}

TEST(threads_that_all_mostly_wait_are_all_workers_whichever_paid_for_the_start)
{
    assert_int_equal(count_workers(30 * MILLISECOND), 4);
    assert_int_equal(count_workers(SECOND), 1);
}

RUN_TESTS(CASE(threads_that_all_mostly_wait_are_all_workers_whichever_paid_for_the_start),
          CASE(a_go_module_may_be_named_like_a_folder_of_the_library),
          CASE(what_a_toolchain_brings_is_not_the_programs), CASE(making_an_error_in_v8_is_for_exceptions),
          CASE(javac_and_kotlinc_make_methods_up), CASE(a_method_without_lines_is_a_bridge_only_if_its_file_has_some),
          CASE(native_compilers_make_methods_up), CASE(an_access_that_c2_filed_under_a_call_has_the_line_of_its_copy),
          CASE(little_allocation_explains_many_faults_if_the_heap_keeps_filling),
          CASE(advice_on_allocation_fits_the_library_that_allocates),
          CASE(evidence_allows_for_a_hidden_kernel_as_the_share_does),
          CASE(samples_alone_tell_a_lookup_that_has_no_other_cause_to_wait))
