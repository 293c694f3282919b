/*
 * Starts the JVM agent from inside a JVM, which therefore needs no option that could keep it from starting. The class
 * library calls these functions of libjvm: the first early in the boot, and the others for each class that a
 * launcher or a class loader looks for or defines. No other program calls them. The JVM itself calls confstr.
 */
#include "common/collector.h"
#include "formats/spool_layout.h"
#include "hook/libraries.h"
#include "hook/settings.h"
#include "preload/symbols.h"

#include <stdatomic.h>

enum offer_state { OFFER_IS_DUE, OFFER_IS_BEING_MADE, OFFER_IS_OVER };

/* Returns true once the agent needs no further step. */
typedef bool agent_step(void *jni, const char *inbox);
typedef void options_observer(const void *inside_jvm, const char *inbox);
typedef void class_observer(void *jni, void *defined, const uint8_t *class_file, size_t size);

AGENT_ENTRY void *JVM_FindPrimitiveClass(void *jni, const char *name);
AGENT_ENTRY void *JVM_FindClassFromBootLoader(void *jni, const char *name);
AGENT_ENTRY void *JVM_FindLoadedClass(void *jni, void *loader, void *name);
AGENT_ENTRY void *JVM_DefineClassWithSource(void *jni, const char *name, void *loader, const uint8_t *class_file,
                                            int32_t size, void *domain, const char *source);

/* Gives libjvm's function, with its type. That library comes long after the hook, so `known` is filled on first use. */
#define IN_JVM(function, known) ((__typeof__(&function))find_once(#function, &(known)))

static class_observer *_Atomic observe_class;

static void *find_once(const char *name, void *_Atomic *known)
{
    if (!*known)
        *known = libraries_find(name);
    return *known;
}

static agent_step *load_agent(const struct settings *settings)
{
    if (libraries_load(settings->jvm_agent)) {
        observe_class = (class_observer *)libraries_find("Agent_OnClassDefined");
        return (agent_step *)libraries_find("Agent_OnHook");
    }
    collector_leave_notice(settings->inbox,
                           access(settings->jvm_agent, R_OK) ? NOTICE_AGENTS_UNLOADABLE : NOTICE_JVM_IS_FOREIGN);
    return NULL;
}

static void offer_agent(void *jni)
{
    /* A step may load classes, which brings the same thread here again, so nobody waits for their turn. */
    static _Atomic enum offer_state state;
    static struct settings settings;
    static agent_step *step;
    enum offer_state expected = OFFER_IS_DUE;
    if (state != OFFER_IS_DUE || !atomic_compare_exchange_strong(&state, &expected, OFFER_IS_BEING_MADE))
        return;
    int program_errno = errno;
    if (!step && settings_read(environ, &settings))
        step = load_agent(&settings);
    state = !step || step(jni, settings.inbox) ? OFFER_IS_OVER : OFFER_IS_DUE;
    errno = program_errno;
}

static bool is_log_wanted(const char *inbox)
{
    char path[HOOK_VALUE_LIMIT + sizeof "/" JIT_LOG_WANTED_FILE];
    stpcpy(stpcpy(path, inbox), "/" JIT_LOG_WANTED_FILE);
    return access(path, F_OK) == 0;
}

static void offer_log(const void *caller)
{
    static atomic_bool is_over;
    struct settings settings;
    if (is_over || !libraries_find("JNI_CreateJavaVM") || atomic_exchange(&is_over, true) ||
        !settings_read(environ, &settings) || !is_log_wanted(settings.inbox) || !load_agent(&settings))
        return;
    options_observer *observe = (options_observer *)libraries_find("Agent_OnOptionsRead");
    if (observe)
        observe(caller, settings.inbox);
}

/*
 * HotSpot asks for glibc's version after it has read its options, and before it opens its log. So the log can be
 * switched on here with no option, which the JVM would print, show to the program and pass on to its children.
 */
AGENT_HOOK size_t confstr(int name, char *buf, size_t len)
{
    static void *_Atomic next;
    int program_errno = errno;
    if (name == _CS_GNU_LIBC_VERSION)
        offer_log(__builtin_return_address(0));
    __typeof__(&confstr) ask = (__typeof__(&confstr))find_once("confstr", &next);
    errno = program_errno;
    return ask(name, buf, len);
}

void *JVM_FindPrimitiveClass(void *jni, const char *name)
{
    static void *_Atomic next;
    offer_agent(jni);
    return IN_JVM(JVM_FindPrimitiveClass, next)(jni, name);
}

void *JVM_FindClassFromBootLoader(void *jni, const char *name)
{
    static void *_Atomic next;
    offer_agent(jni);
    return IN_JVM(JVM_FindClassFromBootLoader, next)(jni, name);
}

void *JVM_FindLoadedClass(void *jni, void *loader, void *name)
{
    static void *_Atomic next;
    offer_agent(jni);
    return IN_JVM(JVM_FindLoadedClass, next)(jni, loader, name);
}

void *JVM_DefineClassWithSource(void *jni, const char *name, void *loader, const uint8_t *class_file, int32_t size,
                                void *domain, const char *source)
{
    static void *_Atomic next;
    void *defined = IN_JVM(JVM_DefineClassWithSource, next)(jni, name, loader, class_file, size, domain, source);
    if (defined && observe_class)
        observe_class(jni, defined, class_file, (size_t)size);
    return defined;
}
