/* The JVMTI agent: tells the collector what code the JVM generates. It never fails the JVM's start. */
#include "common/spool_writer.h"
#include "jvm/activities.h"
#include "jvm/archives.h"
#include "jvm/class_layout.h"
#include "jvm/classes.h"
#include "jvm/code_cache.h"
#include "jvm/compiled_methods.h"
#include "jvm/compiler_facts.h"
#include "jvm/defined_maps.h"
#include "jvm/discards.h"
#include "jvm/facts.h"
#include "jvm/field_ids.h"
#include "jvm/jit_log.h"
#include "jvm/losses.h"
#include "jvm/method_layout.h"
#include "jvm/monitors.h"
#include "jvm/stubs.h"
#include "jvm/virtual_threads.h"
#include "jvm/vm_structs.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Load events wait in a queue while the code already runs. A quarter of a second has been seen. */
#define METHOD_LATENESS 5000000000U

enum { QUEUE_WAIT_MILLISECONDS = 10, REPLAY_IS_CHEAP_BELOW = 500, LOCAL_REFERENCES = 32, BOOT_STACK_SIZE = 64 << 10 };

AGENT_ENTRY void Agent_OnOptionsRead(const void *inside_jvm, const char *inbox);
AGENT_ENTRY bool Agent_OnHook(JNIEnv *jni, const char *inbox);
AGENT_ENTRY void Agent_OnClassDefined(JNIEnv *jni, jclass defined, const uint8_t *class_file, size_t size);

static JavaVM *java_vm;
static jvmtiEnv *environment;
static _Thread_local bool is_replaying, is_attaching;
static bool has_fine_lines_anyway;

static void set_events(jvmtiEnv *jvmti, jvmtiEventMode mode)
{
    static const jvmtiEvent events[] = {
        JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_COMPILED_METHOD_UNLOAD,   JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
        JVMTI_EVENT_THREAD_START,         JVMTI_EVENT_GARBAGE_COLLECTION_START, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
        JVMTI_EVENT_CLASS_PREPARE};
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        (*jvmti)->SetEventNotificationMode(jvmti, mode, events[i], NULL);
    monitors_set_events(jvmti, mode);
}

static JNIEnv *thread_jni(void)
{
    JNIEnv *jni = NULL;
    (*java_vm)->GetEnv(java_vm, (void **)&jni, JNI_VERSION_1_6);
    return jni;
}

static void JNICALL on_method_load(jvmtiEnv *jvmti, jmethodID method, jint size, const void *code, jint map_length,
                                   const jvmtiAddrLocationMap *map, const void *compile_info)
{
    if (!spool_is_open()) {
        set_events(jvmti, JVMTI_DISABLE);
        jit_log_stop();
        return;
    }
    field_ids_calibrate_if_early(jvmti, thread_jni());
    spool_begin_batch();
    if (!is_replaying)
        activities_send_compilation();
    compiled_methods_send(jvmti, thread_jni(),
                          &(struct compiled_method){.method = method,
                                                    .code = code,
                                                    .size = (size_t)size,
                                                    .compile_info = compile_info,
                                                    .lateness = is_attaching ? UINT64_MAX : METHOD_LATENESS,
                                                    .is_old = is_attaching,
                                                    .predates_agent = is_attaching && !has_fine_lines_anyway});
    spool_end_batch();
}

static void JNICALL on_method_unload(jvmtiEnv *jvmti, jmethodID method, const void *code)
{
    if (spool_is_open())
        compiled_methods_send_unload(method, code);
}

static void JNICALL on_stub(jvmtiEnv *jvmti, const char *name, const void *code, jint size)
{
    if (spool_is_open())
        stubs_send(name, code, (size_t)size, is_replaying);
}

/* The system knows only the first 15 bytes of a thread's name, and calls the main thread "java". */
static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    jvmtiThreadInfo info;
    if (!spool_is_open() || (*jvmti)->GetThreadInfo(jvmti, thread, &info))
        return;
    spool_send_thread_name(info.name);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
    if (thread)
        virtual_threads_check(jvmti, jni, thread);
}

/* Some stubs are reported in no other way, and at exit, neither are the loads that are still queued. */
static void replay(jvmtiEnv *jvmti, bool with_methods)
{
    if (!spool_is_open())
        return;
    is_replaying = true;
    spool_begin_batch();
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    spool_end_batch();
    if (with_methods)
        (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
    is_replaying = false;
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    activities_prepare();
    facts_send(jvmti);
    compiler_facts_send();
    method_layout_send(jni);
    field_ids_calibrate(jvmti, jni);
    classes_remember_loaded(jvmti, jni);
    replay(jvmti, true);
}

/* Replaying all methods costs as much as their first events did, so give the queue a moment to empty instead. */
static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jit_log_note_exit();
    compiler_facts_send_final();
    int64_t compiled = spool_is_open() ? activities_count_compilations() : -1;
    for (int waits = 0; compiled_methods_count() < compiled && waits < QUEUE_WAIT_MILLISECONDS; waits++)
        usleep(1000);
    replay(jvmti, compiled < REPLAY_IS_CHEAP_BELOW || compiled_methods_count() < compiled);
}

static bool listen(jvmtiEnv *jvmti)
{
    const jvmtiCapabilities capabilities = {.can_generate_compiled_method_load_events = 1,
                                            .can_get_source_file_name = 1,
                                            .can_get_line_numbers = 1,
                                            .can_get_bytecodes = 1,
                                            .can_get_constant_pool = 1,
                                            .can_generate_garbage_collection_events = 1};
    const jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init,
                                           .VMDeath = on_vm_death,
                                           .CompiledMethodLoad = on_method_load,
                                           .CompiledMethodUnload = on_method_unload,
                                           .DynamicCodeGenerated = on_stub,
                                           .ThreadStart = on_thread_start,
                                           .ClassPrepare = classes_on_prepare,
                                           .MonitorWait = monitors_on_wait,
                                           .MonitorContendedEnter = monitors_on_enter,
                                           .GarbageCollectionStart = activities_on_pause_start,
                                           .GarbageCollectionFinish = activities_on_pause_end};
    /* The table has grown over the releases, and we need only its oldest part. */
    jint used = offsetof(jvmtiEventCallbacks, ObjectFree);
    if ((*jvmti)->AddCapabilities(jvmti, &capabilities) || (*jvmti)->SetEventCallbacks(jvmti, &callbacks, used))
        return false;
    /* HotSpot grants this only to an agent that an option names. */
    (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_get_source_debug_extension = 1});
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
    return true;
}

/*
 * This JVM has read its options by now, so it prints no "Picked up" line. Its threads may be reading the environment,
 * so the variable is renamed where it stands, by stepping over the start of its name.
 */
static void pass_on_to_children(void)
{
    static const char name[] = CHILD_JVM_OPTIONS_VARIABLE "=";
    for (char **setting = environ; setting && *setting; setting++)
        if (strncmp(*setting, name, strlen(name)) == 0 && !getenv("JAVA_TOOL_OPTIONS"))
            *setting += strlen(name) - strlen("JAVA_TOOL_OPTIONS=");
}

/* A JVM never quite frees a JVMTI environment, so one serves all attaches. JNI_EDETACHED means that it is too early. */
static jint get_environment(JavaVM *vm)
{
    jvmtiEnv *jvmti = NULL;
    java_vm = vm;
    jint status = environment ? JNI_OK : (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0);
    if (environment || status != JNI_OK)
        return status;
    if (listen(jvmti))
        environment = jvmti;
    else
        (*jvmti)->DisposeEnvironment(jvmti);
    return environment ? JNI_OK : JNI_ERR;
}

static void prepare(JavaVM *vm, const char *inbox)
{
    monitors_prepare(inbox);
    losses_forget();
    if (!vm_structs_open(*vm))
        losses_report(LOSS_OF_TABLES);
    class_layout_prepare();
    discards_prepare();
    jit_log_announce(inbox);
    code_cache_prepare();
}

AGENT_ENTRY jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    pass_on_to_children();
    /* Loaded twice, or by a JVM that outlived its collector, it finds nothing to open. */
    if (!spool_open(options, "JVM"))
        return JNI_OK;
    prepare(vm, options);
    if (get_environment(vm) == JNI_OK)
        set_events(environment, JVMTI_ENABLE);
    else
        spool_leave_notice(NOTICE_JVM_LACKS_JVMTI);
    return JNI_OK;
}

/* Reports all that a running JVM has, and what it makes from now on. */
static void catch_up(bool had_fine_lines)
{
    has_fine_lines_anyway = had_fine_lines;
    activities_prepare();
    facts_send(environment);
    compiler_facts_send();
    field_ids_calibrate(environment, thread_jni());
    set_events(environment, JVMTI_ENABLE);
    classes_remember_loaded(environment, thread_jni());
    virtual_threads_check_all(environment, thread_jni());
    is_attaching = true;
    replay(environment, true);
    is_attaching = false;
}

/* A sample's copy of the stack ends at a page that was never touched, and the boot has a buffer of such pages. */
static void map_outer_stack(void)
{
#ifdef MADV_POPULATE_READ
    uintptr_t page = (uintptr_t)getpagesize();
    madvise((void *)((uintptr_t)__builtin_frame_address(0) / page * page), BOOT_STACK_SIZE, MADV_POPULATE_READ);
#endif
}

/* The boot is interpreted, so its stacks need no more than this. */
static bool open_during_boot(JavaVM *vm, JNIEnv *jni, const char *inbox)
{
    if (!spool_open(inbox, "JVM"))
        return false;
    prepare(vm, inbox);
    method_layout_send(jni);
    stubs_send_interpreter();
    map_outer_stack();
    return true;
}

/* The hook calls this first, if the JVM's log is wanted. */
AGENT_ENTRY void Agent_OnOptionsRead(const void *inside_jvm, const char *inbox)
{
    if (vm_structs_open(inside_jvm))
        jit_log_start(inbox);
}

/*
 * The hook calls this as the JVM boots, and again until it returns true. JVMTI is to be had only when the boot is over,
 * which is before the program's first class is loaded. Until then a flag keeps the lines of compiled code fine.
 */
AGENT_ENTRY bool Agent_OnHook(JNIEnv *jni, const char *inbox)
{
    static bool has_begun, has_spool, *borrowed_flag;
    JavaVM *vm;
    if ((*jni)->GetJavaVM(jni, &vm) != JNI_OK)
        return false;
    if (!has_begun) {
        has_begun = true;
        pass_on_to_children();
        vm_structs_open(*vm);
        if (archives_are_written(jni)) {
            collector_leave_notice(inbox, NOTICE_JVM_WRITES_ARCHIVE);
            jit_log_stop();
            return true;
        }
        bool *flag = (bool *)vm_flag("DebugNonSafepoints");
        if (flag && !*flag)
            *(borrowed_flag = flag) = true;
        has_spool = open_during_boot(vm, jni, inbox);
        if (!has_spool)
            jit_log_stop();
    }
    if (get_environment(vm) == JNI_EDETACHED)
        return false;
    if (!environment) {
        collector_leave_notice(inbox, NOTICE_JVM_LACKS_JVMTI);
    } else if (has_spool && (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) == JNI_OK) {
        on_thread_start(environment, jni, NULL);
        catch_up(true);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    if (borrowed_flag)
        *borrowed_flag = false;
    return true;
}

/* The hook calls this for each class that a class loader defines. */
AGENT_ENTRY void Agent_OnClassDefined(JNIEnv *jni, jclass defined, const uint8_t *class_file, size_t size)
{
    if (spool_is_open() && environment)
        defined_maps_add(environment, jni, defined, class_file, size);
}

static void go_idle(void)
{
    if (environment) {
        replay(environment, true);
        compiler_facts_send_final();
        set_events(environment, JVMTI_DISABLE);
        compiled_methods_forget(environment, thread_jni());
    }
    spool_close();
    jit_log_stop();
    stubs_forget();
}

AGENT_ENTRY jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    bool stops = !options || strcmp(options, AGENT_STOP) == 0;
    if (!stops && spool_has_collector())
        return AGENT_BUSY;
    go_idle();
    if (stops)
        return AGENT_STARTED;
    /* The attach listener answers a little before JVMTI does. */
    jvmtiPhase phase;
    jint status = get_environment(vm);
    if (status != JNI_OK && status != JNI_EDETACHED)
        return AGENT_UNSUPPORTED;
    if (status != JNI_OK || (*environment)->GetPhase(environment, &phase) || phase != JVMTI_PHASE_LIVE)
        return AGENT_TOO_EARLY;
    if (!spool_open(options, "JVM"))
        return AGENT_FAILED;
    prepare(vm, options);
    method_layout_send(thread_jni());
    const bool *flag = vm_flag("DebugNonSafepoints");
    catch_up(flag && *flag);
    return AGENT_STARTED;
}
