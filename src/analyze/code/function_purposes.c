#include "analyze/code/function_purposes.h"

#include "base/text.h"
#include "profile/model/library_role.h"

/* In each table, the first row with a glob that matches decides. A row without globs ends the table. */
struct purpose_row {
    struct time_class time;
    const char *const *globs;
};

#define KIND(of, ...)                                                                                                  \
    {                                                                                                                  \
        .time = {.kind = TIME_##of}, .globs = TEXT_LIST(__VA_ARGS__)                                                   \
    }
#define RUNTIME(of, ...)                                                                                               \
    {                                                                                                                  \
        .time = {.kind = TIME_RUNTIME, .part = PART_##of}, .globs = TEXT_LIST(__VA_ARGS__)                             \
    }
#define KERNEL(of, ...)                                                                                                \
    {                                                                                                                  \
        .time = {.kind = TIME_KERNEL, .part = PART_##of}, .globs = TEXT_LIST(__VA_ARGS__)                              \
    }

/* These are libjvm's functions, and the stubs that it generates. */
static const struct purpose_row hotspot[] = {
    KIND(CALLS, "*table stub*", "*table chunks*", "InlineCacheBuffer*"),
    KIND(WORK, "*_arraycopy*", "*arraycopy", "*_fill", "*_fill_avx*"),
    KIND(GC_BARRIERS, "*BarrierSetRuntime::*", "*g1_p*_barrier*"),
    KIND(CHECKS, "*subtype_check*", "*secondary_supers*"),
    KIND(ALLOCATION, "*new_instance*", "*new_*array*", "MemAllocator::*", "Obj*Allocator::*",
         "ThreadLocalAllocBuffer::*", "*Klass::allocate*", "*Klass::multi_allocate", "*::allocate_new_tlab",
         "*::mem_allocate*", "*Heap::attempt_allocation*", "*Heap::unsafe_max_tlab_alloc", "InterpreterRuntime::*new*"),
    KIND(LOCKS, "*complete_monitor_*", "ObjectMonitor::*", "ObjectSynchronizer::*", "LightweightSynchronizer::*",
         "*::monitorenter*", "*::monitorexit*", "SharedRuntime::monitor_e*", "SpinPause"),
    RUNTIME(AGENTS, "Jvmti*", "jvmti_*", "*_jvmti_*", "*VTMS*"),
    RUNTIME(CONTINUATIONS, "Freeze*", "Thaw*", "freeze*", "thaw*", "Continuation*", "cont_*", "Cont *", "*StackChunk*",
            "stackChunkOop*", "*::requires_barriers", "*Continuation::enterSpecial", "*Continuation::doYield"),
    RUNTIME(EXCEPTIONS, "*fill_in_stack_trace*", "JVM_FillInStackTrace", "*Throwable::fillInStackTrace", "Backtrace*",
            "java_lang_Throwable::*", "java_lang_StackTraceElement::*", "Exceptions::*", "Exception*Table::*",
            "ExceptionCache::*", "ExceptionBlob", "*exception*", "*rethrow*", "*::throw_*"),
    RUNTIME(DEOPTIMISATION, "Deoptimization*", "UncommonTrapBlob", "vframeArray*"),
    RUNTIME(INLINE_CACHES, "CompiledIC*", "SharedRuntime::*resolve_*", "SharedRuntime::handle_ic_miss*",
            "*ic_miss_stub", "SharedRuntime::handle_wrong_method*", "SharedRuntime::find_callee*", "*resolve_*_call"),
    RUNTIME(CLASS_LOADING, "ClassFileParser::*", "ClassFileStream::*", "ClassVerifier::*", "Verifier::*", "StackMap*",
            "SystemDictionary*", "KlassFactory::*", "ClassLoader::*", "Rewriter::*", "JVM_DefineClass*",
            "JVM_LookupDefineClass", "klassVtable::*", "klassItable::*", "InstanceKlass::link_*", "DefaultMethods::*",
            "FieldLayout*", "SymbolTable::*"),
    RUNTIME(THREADS, "Unsafe_Park", "Unsafe_Unpark", "*Unsafe::park", "*Unsafe::unpark", "Parker::*",
            "*PlatformEvent::*", "JVM_Sleep*", "JVM_Yield", "JVM_StartThread", "Safepoint*", "Handshake*",
            "ThreadsSMR*"),
    RUNTIME(COMPILER, "Phase*", "Compile::*", "CompileBroker::*", "Compilation*", "C2Compiler::*", "Matcher::*",
            "Node::*", "Node_*", "Parse::*", "GraphKit::*", "GraphBuilder::*", "LinearScan*", "LIR*", "IndexSet*",
            "RegMask::*", "Type::*", "Type*Ptr::*", "ConnectionGraph::*", "IdealLoopTree::*", "ciEnv::*", "ciMethod*",
            "ciTypeFlow::*", "ciObjectFactory::*", "DebugInformationRecorder::*", "Interval*"),
    /* The runtime reaches every field through these, whatever it is doing. */
    RUNTIME(OTHER_RUNTIME, "AccessInternal::*", "G1BarrierSet::*", "ZBarrierSet::*", "ShenandoahBarrierSet::*"),
    RUNTIME(COLLECTOR, "G1*", "PS*", "ParCompactionManager::*", "ParMarkBitMap::*", "ParallelCompact*", "ParNew*",
            "ParScan*", "CMS*", "DefNew*", "Tenured*", "*MarkSweep*", "SerialFullGC::*", "Compacter::*", "ZMark*",
            "ZRelocat*", "ZForwarding*", "ZRemember*", "XMark*", "XRelocat*", "Shenandoah*", "OopOopIterate*",
            "*::oop_oop_iterate*", "*::oop_push_contents", "*::oop_follow_contents", "HeapRegion*",
            "OtherRegionsTable::*", "CardTable*", "ReferenceProcessor*", "*TaskTerminator::*", "*TaskQueue*", "GCTask*",
            "StealTask::*", "*ScanClosure::*"),
    {{0}},
};

/* A bytecode's handler may have the name of what it calls, so the handlers come first. */
static const struct purpose_row v8_builtins[] = {
    RUNTIME(INTERPRETER, "*Handler", "Interpreter*"),
    RUNTIME(INLINE_CACHES, "*LoadIC*", "*StoreIC*", "*LoadGlobalIC*", "*StoreGlobalIC*", "*LoadSuperIC*", "*OwnIC*",
            "*LiteralIC*", "*HasIC*", "CloneObjectIC*"),
    RUNTIME(DEOPTIMISATION, "DeoptimizationEntry*", "NotifyDeoptimized"),
    RUNTIME(CONTINUATIONS, "ResumeGeneratorTrampoline", "SuspendGenerator*", "ResumeGenerator*"),
    RUNTIME(COMPILER, "CompileLazy*"),
    RUNTIME(OTHER_RUNTIME, "CEntry*"),
    KIND(GC_BARRIERS, "RecordWrite*", "EphemeronKeyBarrier*"),
    KIND(ALLOCATION, "Allocate*", "FastNew*", "CreateShallow*", "CreateEmpty*", "GrowFast*"),
    KIND(CALLS, "Call_*", "CallFunction_*", "BaselineOutOfLinePrologue*", "BaselineLeaveFrame", "JSConstructStub*"),
    {{0}},
};

/* These match what follows "v8::internal::". */
static const struct purpose_row v8_runtime[] = {
    RUNTIME(AGENTS, "*PerfJitLogger::*", "*PerfBasicLogger::*", "CodeEventLogger::*", "V8FileLogger::*"),
    /* These report an error for the parsers and the factory of the next two rows. */
    RUNTIME(EXCEPTIONS, "Factory::New*Error*", "Factory::NewCallSiteInfo", "Factory::NewJSMessageObject",
            "Factory::NewStackFrameInfo", "JsonParser*::ReportUnexpected*", "JsonStringifier::*CircularStructure*",
            "Runtime_New*Error", "MessageHandler::*", "MessageFormatter::*"),
    KIND(WORK, "Json*", "Builtin_Json*", "bigint::*", "*BigInt*", "StringSearch*", "*ElementsAccessor*"),
    KIND(ALLOCATION, "Factory*::New*", "Factory*::Allocate*", "HeapAllocator::*", "Heap::AllocateRaw*",
         "Runtime_Allocate*"),
    KIND(GC_BARRIERS, "WriteBarrier::*", "MarkingBarrier::*", "Heap::*Barrier*"),
    RUNTIME(COMPILER, "compiler::*", "maglev::*", "baseline::*", "interpreter::Bytecode*", "Compiler::*", "Parser*",
            "PreParser*", "Scanner::*", "Scope::*", "Ast*", "Assembler::*", "MacroAssembler::*", "Zone*",
            "RegExpCompiler::*", "OptimizingCompileDispatcher::*", "Runtime_Compile*", "wasm::*Compil*",
            "wasm::*Decoder*"),
    RUNTIME(DEOPTIMISATION, "Deoptimizer::*", "TranslatedState::*", "Runtime_NotifyDeoptimized"),
    RUNTIME(EXCEPTIONS, "Isolate::*Throw*", "Isolate::Unwind*", "Isolate::Capture*Stack*", "*CaptureSimpleStackTrace*",
            "*CallSiteBuilder*", "ErrorUtils::*", "Builtin_ErrorCon*", "Runtime_*Throw*", "Runtime_Unwind*",
            "HandlerTable::*", "*Frame::Summarize", "FrameSummary::*", "Isolate::CreateMessage*"),
    RUNTIME(INLINE_CACHES, "IC::*", "*LoadIC*", "*StoreIC*", "*IC_Miss", "StubCache::*", "FeedbackNexus::*"),
    RUNTIME(COLLECTOR, "*Scaveng*", "*Marking*", "*MarkCompact*", "MinorMarkSweep*", "Sweeper::*", "*Evacuat*",
            "BodyDescriptor*", "*::BodyDescriptor::*", "Heap::*", "Pretenuring*", "HeapObject::SizeFromMap",
            "*Space::*", "*SpaceBase::*", "FreeList*", "LiveObjectRange*", "RememberedSet*", "*SlotSet::*",
            "*MemoryChunk*", "GCTracer::*", "MemoryAllocator::*", "ArrayBufferSweeper::*", "*UpdatingVisitor*",
            "*UpdatingItem*", "RecordMigratedSlot*"),
    {{0}},
};

/* Microsoft's build of this library is stripped, so these serve only where its symbols are installed. */
static const struct purpose_row coreclr[] = {
    KIND(ALLOCATION, "JIT_New*", "Allocate*", "RhpNew*", "*::GCHeap::Alloc", "*::gc_heap::allocate_more_space",
         "*::gc_heap::try_allocate_more_space", "*::gc_heap::adjust_limit_clr", "*::gc_heap::a_fit_*"),
    KIND(GC_BARRIERS, "JIT_*WriteBarrier*", "Rhp*AssignRef*"),
    KIND(LOCKS, "JIT_Mon*", "AwareLock::*", "ObjHeader::*Monitor*"),
    RUNTIME(COLLECTOR, "WKS::*", "SVR::*", "GCToEEInterface::*"),
    RUNTIME(EXCEPTIONS, "*Exception*", "IL_Throw*", "IL_Rethrow*", "StackTraceInfo::*", "Sfi*", "EHEnum*"),
    RUNTIME(CLASS_LOADING, "ClassLoader::*", "MethodTableBuilder::*"),
    RUNTIME(INLINE_CACHES, "VirtualCallStubManager::*", "VSD_*"),
    RUNTIME(AGENTS, "PerfMap::*", "PerfJitDump*"),
    {{0}},
};

static const struct purpose_row mono[] = {
    KIND(ALLOCATION, "mono_gc_alloc*", "mono_object_new*", "mono_array_new*", "sgen_*alloc_obj*"),
    KIND(GC_BARRIERS, "mono_gc_wbarrier*"),
    KIND(LOCKS, "mono_monitor_*"),
    RUNTIME(COLLECTOR, "sgen_*", "major_*", "*_nursery_*", "drain_gray_stack*", "copy_object_no_checks"),
    RUNTIME(EXCEPTIONS, "mono_*exception*", "mono_unwind*", "mono_arch_unwind*"),
    RUNTIME(COMPILER, "mono_method_to_ir", "mini_method_compile", "mono_local_*", "mono_codegen", "mono_arch_output_*"),
    {{0}},
};

/* These match what follows "runtime.". Its other functions, such as those of maps, do the program's own work. */
static const struct purpose_row go_runtime[] = {
    KIND(GC_BARRIERS, "gcWriteBarrier*", "wbBufFlush*", "bulkBarrierPreWrite*", "wbMove", "wbZero"),
    KIND(ALLOCATION, "mallocgc*", "newobject", "newarray", "makeslice*", "growslice", "nextFreeFast", "(*mcache).*",
         "(*mcentral).cacheSpan", "(*mcentral).grow", "(*mheap).alloc*", "(*mheap).initSpan", "heapSetType*",
         "heapBitsSetType", "(*mspan).writeHeapBits*", "(*mspan).nextFreeIndex", "(*mspan).init*",
         "deductAssistCredit"),
    RUNTIME(COLLECTOR, "gc*", "(*gc*", "scan*", "greyobject", "findObject", "markroot*", "markBits*",
            "tryDeferToSpanScan", "(*spanQueue).*", "(*spanInlineMarkBits).*", "spanOf*", "*typePointers*", "heapBits*",
            "*sweep*", "*scaveng*", "(*mheap).free*", "getempty", "putfull", "trygetfull"),
    RUNTIME(EXCEPTIONS, "gopanic", "gorecover", "recovery", "(*_panic).*"),
    RUNTIME(CONTINUATIONS, "schedule", "findRunnable", "execute", "gogo", "mcall", "gopark", "park_m", "goready",
            "ready", "gosched*", "casgstatus", "runq*", "globrunq*", "stealWork", "wakep", "newproc*", "goexit0",
            "coroswitch*", "newstack", "copystack"),
    {{0}},
};

/* A static program has these in its own file. */
static const struct purpose_row libraries[] = {
    KIND(ALLOCATION, "malloc", "calloc", "realloc", "free", "cfree", "aligned_alloc", "posix_memalign", "__libc_*alloc",
         "__libc_free", "_int_malloc", "_int_free*", "_int_realloc", "_int_memalign", "malloc_consolidate",
         "unlink_chunk*", "sysmalloc*", "tcache_*", "operator new*", "operator delete*", "*__rust_*alloc*",
         "*__rdl_*alloc*", "je_*", "_rjem_*", "tcmalloc::*", "mi_malloc*", "mi_free*", "_mi_*"),
    KIND(LOCKS, "*pthread_mutex_*lock*", "*pthread_rwlock_*lock*", "*pthread_spin_*lock", "*__lll_lock_*",
         "*__lll_unlock_*", "std::sys::*Mutex*::lock_contended", "sync.(*Mutex).*", "sync.(*RWMutex).*",
         "internal/sync.(*Mutex).*"),
    RUNTIME(EXCEPTIONS, "_Unwind_*", "__cxa_*throw", "__cxa_*_exception", "__cxa_*_catch", "__gxx_personality_*",
            "libgcc_s.so*+0x*", "libunwind::*", "uw_update_context*", "uw_frame_state_for", "uw_init_context*",
            "uw_install_context*", "execute_cfa_program*", "read_encoded_value*", "_dl_find_object",
            "rust_eh_personality"),
    {{0}},
};

/* Whatever one of these calls is for the same purpose, unless it calls another of them. */
static const struct purpose_row kernel_entries[] = {
    KERNEL(SCHEDULING, "schedule*", "__schedule", "preempt_schedule*", "try_to_wake_up", "wake_up_q", "do_sched_yield"),
    KERNEL(FAULTS, "*exc_page_fault", "page_fault", "*do_page_fault", "do_user_addr_fault", "*handle_mm_fault",
           "do_mem_abort", "el0_da", "vm_fault*"),
    KERNEL(INTERRUPTS, "*sysvec_*", "*common_interrupt", "*apic_timer_interrupt", "el?_interrupt", "*_irq_handler",
           "irq_exit*", "__irq_exit*"),
    KERNEL(SYSTEM_CALLS, "entry_SYSCALL*", "do_syscall_*", "x64_sys_call", "__x64_sys_*", "__arm64_sys_*", "el0_svc*",
           "invoke_syscall*", "unix_syscall*"),
    {{0}},
};

/* These serve for samples without a stack, so they leave out what both a fault and a system call may reach. */
static const struct purpose_row kernel_functions[] = {
    KERNEL(SCHEDULING, "finish_task_switch*", "__switch_to*", "switch_mm*", "switch_fpu_return", "pick_*task*",
           "pick_eevdf", "*queue_task*", "*queue_entit*", "update_curr*", "update_load_avg", "__update_load_avg*",
           "update_rq_clock*", "select_task_rq*", "select_idle_*", "ttwu_*", "sched_*", "psi_*", "*put_prev_*",
           "set_next_*"),
    KERNEL(FAULTS, "*_fault", "do_anonymous_page", "do_pte_missing", "do_wp_page", "wp_page_copy", "do_swap_page",
           "do_huge_pmd_*", "filemap_map_pages", "lock_vma_under_rcu", "vma_start_read", "set_pte_range"),
    KERNEL(INTERRUPTS, "handle_softirqs", "__do_softirq", "hrtimer_interrupt", "rcu_core", "run_timer_softirq"),
    KERNEL(SYSTEM_CALLS, "syscall_*", "__do_sys_*", "__se_sys_*", "ksys_*", "do_sys_*", "vfs_*", "fdget*", "__fget*",
           "fput", "rw_verify_area", "*pipe_read", "*pipe_write", "read_zero", "*_null", "*futex*", "sock_*", "__sys_*",
           "tcp_sendmsg*", "tcp_recvmsg*", "unix_stream_*", "*copy_to_user", "*copy_from_user", "*copy_to_iter",
           "*copy_from_iter*", "rep_movs_alternative", "rep_stos_alternative", "copy_user_*", "*_file_permission",
           "*fsnotify*", "filemap_read", "filemap_get_*", "*_file_read_iter", "*_file_write_iter",
           "generic_perform_write", "link_path_walk", "path_*", "__d_lookup*", "do_filp_open", "cp_new_stat",
           "do_epoll_*", "ep_*", "do_mmap", "mmap_region", "do_*munmap", "__task_pid_nr_ns", "__seccomp_filter"),
    KERNEL(PAGES, "clear_page*", "clear_huge_page", "copy_page*", "post_alloc_hook", "prep_new_page",
           "kernel_init_pages", "get_page_from_freelist", "*alloc_*pages*", "*rmqueue*", "*folio*", "free_*page*",
           "__free_*page*", "*zap_*range", "unmap_page_range", "release_pages", "*memcg*", "*mem_cgroup*", "*lruvec*",
           "*pte_offset_map*", "*set_pte*", "*flush_tlb*", "page_counter_*", "page_*_rmap"),
    {{0}},
};

static bool find_row(const struct purpose_row *rows, const char *name, struct time_class *time)
{
    for (; rows->globs; rows++)
        if (text_matches_any(rows->globs, name)) {
            *time = rows->time;
            return true;
        }
    return false;
}

static const char *after(const char *name, const char *prefix)
{
    return text_starts_with(name, prefix) ? name + strlen(prefix) : NULL;
}

static struct function_purpose of_runtime(enum time_part part)
{
    return (struct function_purpose){.time = {.kind = TIME_RUNTIME, .part = part}, .standing = FUNCTION_OF_RUNTIME};
}

static struct function_purpose of_kernel(const char *name)
{
    struct function_purpose purpose = {.time = {.kind = TIME_KERNEL, .part = PART_OTHER_KERNEL},
                                       .standing = FUNCTION_ENTERS_KERNEL};
    if (!find_row(kernel_entries, name, &purpose.time)) {
        purpose.standing = FUNCTION_OF_KERNEL;
        find_row(kernel_functions, name, &purpose.time);
    }
    return purpose;
}

static struct function_purpose of_runtimes_file(const struct code *code)
{
    if (text_starts_with(code->origin, "libclrjit."))
        return of_runtime(PART_COMPILER);
    if (text_starts_with(code->origin, "libclrgc"))
        return of_runtime(PART_COLLECTOR);
    if (text_starts_with(code->origin, "libhotasm-"))
        return of_runtime(PART_AGENTS);
    struct function_purpose purpose = of_runtime(PART_OTHER_RUNTIME);
    find_row(text_starts_with(code->origin, "libcoreclr.") ? coreclr
             : strstr(code->origin, "mono")                ? mono
                                                           : hotspot,
             code->name, &purpose.time);
    return purpose;
}

static struct function_purpose of_native_wrapper(const struct code *code)
{
    struct function_purpose purpose = {.standing = FUNCTION_OF_RUNTIME};
    bool is_jdks = text_starts_with(code->name, "java.") || text_starts_with(code->name, "jdk.internal.");
    /* These are the runtime's own entries, which pass for native methods. They tell what a stripped one is doing. */
    if (!is_jdks || !find_row(hotspot, code->name, &purpose.time) ||
        (purpose.time.part != PART_CONTINUATIONS && purpose.time.part != PART_EXCEPTIONS &&
         purpose.time.part != PART_THREADS))
        purpose = (struct function_purpose){.time.kind = TIME_CALLS};
    return purpose;
}

/* V8 is linked into its host, and describes some of its builtins as generated code too. */
static bool find_in_v8(const struct code *code, struct function_purpose *purpose)
{
    const char *builtin = after(code->name, code->kind == KIND_JIT ? "Builtin:" : "Builtins_"),
               *internal = code->kind == KIND_NATIVE ? strstr(code->name, "v8::internal::") : NULL;
    if (builtin) {
        find_row(v8_builtins, builtin, &purpose->time);
        /* The interpreter's frames are the program's functions. */
        bool is_machinery = purpose->time.kind != TIME_WORK && purpose->time.kind != TIME_CALLS &&
                            purpose->time.part != PART_INTERPRETER;
        purpose->standing = is_machinery ? FUNCTION_OF_RUNTIME : FUNCTION_OF_PROGRAM;
    } else if (code->kind == KIND_JIT && after(code->name, "BytecodeHandler:")) {
        purpose->time = of_runtime(PART_INTERPRETER).time;
    } else if (internal) {
        *purpose = of_runtime(PART_OTHER_RUNTIME);
        find_row(v8_runtime, after(internal, "v8::internal::"), &purpose->time);
    } else if (after(code->name, "heap::base::") || after(code->name, "cppgc::")) {
        *purpose = of_runtime(PART_COLLECTOR);
    } else {
        return false;
    }
    return true;
}

struct function_purpose function_purpose_of(const struct code *code)
{
    struct function_purpose purpose = {0};
    if (code->kind == KIND_KERNEL)
        return of_kernel(code->name);
    if (code->flags & CODE_NATIVE_WRAPPER)
        return of_native_wrapper(code);
    if (code->producer == PRODUCER_INTERPRETER)
        return (struct function_purpose){.time = of_runtime(PART_INTERPRETER).time};
    enum library_role role = library_role_of(code);
    if (code->kind == KIND_RUNTIME || role == LIBRARY_RUNTIME)
        return of_runtimes_file(code);
    /* .NET dispatches exceptions in managed code. */
    if (code->kind == KIND_JIT &&
        text_matches_any(TEXT_LIST("*] System.Runtime.EH::*", "*] System.Runtime.StackFrameIterator::*"), code->name))
        return of_runtime(PART_EXCEPTIONS);
    if (find_in_v8(code, &purpose) || code->kind != KIND_NATIVE)
        return purpose;
    const char *in_go = code->flags & CODE_FROM_GO ? after(code->name, "runtime.") : NULL;
    if (in_go)
        purpose.standing = find_row(go_runtime, in_go, &purpose.time) ? FUNCTION_OF_RUNTIME : FUNCTION_OF_LIBRARY;
    else if (find_row(libraries, code->name, &purpose.time) || !method_is_programs_own(code, code->name, NULL))
        purpose.standing = FUNCTION_OF_LIBRARY;
    return purpose;
}
