#include "isa/llvm.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

/* Before 19, APX is incomplete. The options are those of llvm-c/Disassembler.h. */
enum { OLDEST_VERSION = 19, NEWEST_VERSION = 30, OPTION_HEX = 2, OPTION_OTHER_SYNTAX = 4, LONGEST_INSTRUCTION = 15 };

static const struct {
    const char *target, *triple, *features;
    bool has_other_syntax;
} dialects[] = {
    [LLVM_AARCH64] = {.target = "AArch64", .triple = "aarch64-linux-gnu", .features = "+all"},
    [LLVM_X86_ATT] = {.target = "X86", .triple = "x86_64-linux-gnu", .features = ""},
    [LLVM_X86_INTEL] = {.target = "X86", .triple = "x86_64-linux-gnu", .features = "", .has_other_syntax = true},
};

/* A loaded library belongs to the whole process, so this does too. */
static struct {
    pthread_once_t once;
    pthread_mutex_t lock;
    char path[1024];
    void *library, *contexts[LLVM_DIALECT_COUNT];
    bool has_tried[LLVM_DIALECT_COUNT];
    void *(*create)(const char *triple, const char *cpu, const char *features, void *, int, void *, void *);
    int (*set_options)(void *context, uint64_t options);
    size_t (*disassemble)(void *context, const uint8_t *bytes, uint64_t size, uint64_t address, char *, size_t);
} llvm = {.once = PTHREAD_ONCE_INIT, .lock = PTHREAD_MUTEX_INITIALIZER};

PRINTF_LIKE(1, 2) static bool try_to_load(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(llvm.path, sizeof llvm.path, format, arguments);
    va_end(arguments);
    void *library = dlopen(llvm.path, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return false;
    *(void **)&llvm.create = dlsym(library, "LLVMCreateDisasmCPUFeatures");
    *(void **)&llvm.set_options = dlsym(library, "LLVMSetDisasmOptions");
    *(void **)&llvm.disassemble = dlsym(library, "LLVMDisasmInstruction");
    llvm.library = llvm.create && llvm.set_options && llvm.disassemble ? library : NULL;
    return llvm.library;
}

static void load(void)
{
    /* These are the names on Linux, in FreeBSD's ports, and in Homebrew on each architecture. */
    static const char *const versioned[] = {
        "libLLVM.so.%d.1",
        "libLLVM-%d.so",
        "/usr/local/llvm%d/lib/libLLVM.so",
        "/opt/homebrew/opt/llvm@%d/lib/libLLVM.dylib",
        "/usr/local/opt/llvm@%d/lib/libLLVM.dylib",
    };
    const char *named = getenv("HOTASM_LLVM");
    if (named && *named) {
        try_to_load("%s", named);
        return;
    }
    /* The oldest comes first, since that is the one that is tested. */
    for (int version = OLDEST_VERSION; version <= NEWEST_VERSION; version++)
        for (size_t i = 0; i < COUNT_OF(versioned); i++)
            if (try_to_load(versioned[i], version))
                return;
    if (!try_to_load("/opt/homebrew/opt/llvm/lib/libLLVM.dylib"))
        try_to_load("/usr/local/opt/llvm/lib/libLLVM.dylib");
}

const char *llvm_library(void)
{
    pthread_once(&llvm.once, load);
    return llvm.library ? llvm.path : NULL;
}

const char *llvm_advice(void)
{
    return "install LLVM 19 or later (apt-get install libllvm19, brew install llvm, or pkg install llvm19), or set "
           "HOTASM_LLVM to its shared library";
}

static void *create_context(enum llvm_dialect dialect)
{
    static const char *const parts[] = {"TargetInfo", "TargetMC", "Disassembler"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char name[64];
        void (*initialize)(void);
        snprintf(name, sizeof name, "LLVMInitialize%s%s", dialects[dialect].target, parts[i]);
        *(void **)&initialize = dlsym(llvm.library, name);
        if (!initialize)
            return NULL;
        initialize();
    }
    void *context = llvm.create(dialects[dialect].triple, "", dialects[dialect].features, NULL, 0, NULL, NULL);
    /* A change of syntax replaces the printer, and would undo an option that was set with it. */
    if (context && dialects[dialect].has_other_syntax)
        llvm.set_options(context, OPTION_OTHER_SYNTAX);
    if (context)
        llvm.set_options(context, OPTION_HEX);
    return context;
}

size_t llvm_disassemble(enum llvm_dialect dialect, struct bytes code, char *text, size_t size)
{
    *text = 0;
    if (!llvm_library())
        return 0;
    pthread_mutex_lock(&llvm.lock);
    if (!llvm.has_tried[dialect])
        llvm.contexts[dialect] = create_context(dialect);
    llvm.has_tried[dialect] = true;
    void *context = llvm.contexts[dialect];
    size_t length =
        context ? llvm.disassemble(context, code.data, MIN(code.size, LONGEST_INSTRUCTION), 0, text, size) : 0;
    pthread_mutex_unlock(&llvm.lock);
    const char *start = text + strspn(text, "\t ");
    memmove(text, start, strlen(start) + 1);
    return length;
}
