#include "profile/model/thread_role.h"

#include "base/memory.h"
#include "base/text.h"

enum thread_role thread_role_of(const char *name)
{
    const struct {
        enum thread_role role;
        const char *const *globs;
    } roles[] = {
        {.role = THREAD_OF_COLLECTOR,
         .globs = TEXT_LIST("GC Thread#*", "G1 Conc#*", "G1 Refine#*", "G1 Main Marker", "G1 Service", "G1 Young Rem*",
                            "ParGC Thread#*", "GC task thread*", "Gang worker#*", "CMS Thread#*", "CMS Main Thread",
                            "ZWorker*#*", "XWorker#*", "ZDirector", "XDirector", "ZDriver*", "XDriver", "ZUncommitter*",
                            "ZUnmapper", "Shenandoah *", "StringDedup*", ".NET BGC", ".NET Server GC", "SGen worker")},
        {.role = THREAD_OF_COMPILER,
         .globs = TEXT_LIST("C1 CompilerThre*", "C2 CompilerThre*", "JVMCI*Comp*", "Sweeper thread", ".NET Tiered*")},
        {.role = THREAD_OF_VM, .globs = TEXT_LIST("VM Thread")},
        {.role = THREAD_OF_RUNTIME,
         .globs = TEXT_LIST("VM Periodic Tas*", "Service Thread", "Monitor Deflati*", "Signal Dispatch*",
                            "Notification Th*", "Attach Listener", "Reference Handl*", "Finalizer", "Common-Cleaner",
                            "ArchiveWorkerTh*", "RuntimeWorker#*", "DestroyJavaVM", "VirtualThread-u*", "JFR *",
                            ".NET Finalizer", ".NET EventPipe", ".NET Debug*", ".NET SynchManag*")},
    };
    for (size_t i = 0; name && i < COUNT_OF(roles); i++)
        if (text_matches_any(roles[i].globs, name))
            return roles[i].role;
    return THREAD_OF_PROGRAM;
}
