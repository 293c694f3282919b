/*
 * Starts the JVM agent from inside a JVM, which therefore needs no option that could keep it from starting. The class
 * library calls these functions of libjvm: the first early in the boot, and the others for each class that a
 * launcher or a class loader looks for or defines. No other program calls them.
 */
#include "common/collector.h"
#include "hook/settings.h"
#include "hook/symbols.h"

#include <dlfcn.h>
#include <stdatomic.h>

typedef bool agent_step(void *jni, const char *inbox);
typedef void class_observer(void *jni, void *defined, const uint8_t *class_file, size_t size);

AGENT_ENTRY void *JVM_FindPrimitiveClass(void *jni, const char *name);
AGENT_ENTRY void *JVM_FindClassFromBootLoader(void *jni, const char *name);
AGENT_ENTRY void *JVM_FindLoadedClass(void *jni, void *loader, void *name);
AGENT_ENTRY void *JVM_DefineClassWithSource(void *jni, const char *name, void *loader, const uint8_t *class_file,
                                            int32_t size, void *domain, const char *source);

static class_observer *_Atomic observe_class;

static agent_step *load_agent(const struct settings *settings)
{
    __typeof__(&dlopen) open_library = (__typeof__(&dlopen))symbols_find("dlopen");
    __typeof__(&dlerror) clear_error = (__typeof__(&dlerror))symbols_find("dlerror");
    if (open_library && open_library(settings->jvm_agent, RTLD_NOW | RTLD_LOCAL)) {
        observe_class = (class_observer *)symbols_find("Agent_OnClassDefined");
        return (agent_step *)symbols_find("Agent_OnHook");
    }
    if (clear_error)
        clear_error();
    collector_leave_notice(settings->inbox,
                           access(settings->jvm_agent, R_OK) ? NOTICE_AGENTS_UNLOADABLE : NOTICE_JVM_IS_FOREIGN);
    return NULL;
}

static void offer_agent(void *jni)
{
    /* This stays set once there is nothing more to do. */
    static atomic_bool is_taken;
    static struct settings settings;
    static agent_step *step;
    if (is_taken || atomic_exchange(&is_taken, true))
        return;
    int program_errno = errno;
    if (!step && settings_read(environ, &settings))
        step = load_agent(&settings);
    is_taken = !step || step(jni, settings.inbox);
    errno = program_errno;
}

void *JVM_FindPrimitiveClass(void *jni, const char *name)
{
    static void *_Atomic next;
    offer_agent(jni);
    return NEXT(JVM_FindPrimitiveClass, next)(jni, name);
}

void *JVM_FindClassFromBootLoader(void *jni, const char *name)
{
    static void *_Atomic next;
    offer_agent(jni);
    return NEXT(JVM_FindClassFromBootLoader, next)(jni, name);
}

void *JVM_FindLoadedClass(void *jni, void *loader, void *name)
{
    static void *_Atomic next;
    offer_agent(jni);
    return NEXT(JVM_FindLoadedClass, next)(jni, loader, name);
}

void *JVM_DefineClassWithSource(void *jni, const char *name, void *loader, const uint8_t *class_file, int32_t size,
                                void *domain, const char *source)
{
    static void *_Atomic next;
    void *defined = NEXT(JVM_DefineClassWithSource, next)(jni, name, loader, class_file, size, domain, source);
    if (defined && observe_class)
        observe_class(jni, defined, class_file, (size_t)size);
    return defined;
}
