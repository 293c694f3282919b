#include "import/perf/recorded_kernel.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/code/code_bytes.h"
#include "capture/kernel/kallsyms.h"
#include "capture/kernel/kernel_advice.h"

#include <inttypes.h>
#include <unistd.h>

#define KERNEL_NAME "[kernel.kallsyms]"

enum { PAGE = 4096 };

/* A module, or a function that the kernel made. */
struct extra_code {
    const char *name;
    uint64_t start, end;
    bool is_function;
};

struct recorded_kernel {
    struct bytes build_id;
    uint64_t anchor; /* This is the recorded address of _text or _stext. */
    bool anchor_is_stext, is_open, is_running;
    struct kallsyms kallsyms;
    struct native_file *image, *core;
    symbol_table image_symbols;
    /* Adding these to an address in kallsyms, or in the image, gives the recorded address. */
    uint64_t kallsyms_slide, image_slide;
    char *running_modules;
    struct range_map extras, stored_addresses;
    stored_functions stored; /* These functions are at the image's addresses. */
    struct arena arena;
};

struct recorded_kernel *recorded_kernel_new(void)
{
    struct recorded_kernel *kernel = memory_zeroed(1, sizeof *kernel);
    kernel->kallsyms.fd = -1;
    return kernel;
}

static void add_extra(struct recorded_kernel *kernel, const struct mapping_event *mapping, const char *name,
                      bool is_function)
{
    struct extra_code extra = {.name = arena_intern(&kernel->arena, name),
                               .start = mapping->address,
                               .end = saturating_add(mapping->address, mapping->size),
                               .is_function = is_function};
    if (extra.name && extra.start < extra.end && (!is_function || mapping->size <= CODE_SIZE_LIMIT))
        range_map_set(&kernel->extras, extra.start, extra.end, arena_copy(&kernel->arena, &extra, sizeof extra));
}

void recorded_kernel_add_symbol(struct recorded_kernel *kernel, const struct mapping_event *symbol)
{
    add_extra(kernel, symbol, symbol->path, true);
}

struct error *recorded_kernel_map(struct recorded_kernel *kernel, const struct recorded_run *run,
                                  const struct mapping_event *mapping)
{
    if (!text_starts_with(mapping->path, KERNEL_NAME)) {
        add_extra(kernel, mapping, path_base(mapping->path), false);
        return NULL;
    }
    struct bytes id = mapping->build_id.size ? mapping->build_id : run->header->kernel_build_id;
    if (kernel->is_open && (kernel->anchor != mapping->file_offset ||
                            (id.size && kernel->build_id.size && !bytes_equal(id, kernel->build_id))))
        return error_new("it is from another kernel or boot than the file before it; import each by itself, and name "
                         "both recordings to hotasm report");
    kernel->build_id =
        (struct bytes){.data = id.size ? arena_copy(&kernel->arena, id.data, id.size) : NULL, .size = id.size};
    kernel->anchor = mapping->file_offset;
    kernel->anchor_is_stext = text_ends_with(mapping->path, "_stext");
    return NULL;
}

static bool open_kallsyms(struct recorded_kernel *kernel, const char *path)
{
    struct kallsyms *kallsyms = &kernel->kallsyms;
    kallsyms_open(kallsyms, path);
    kallsyms_find(kallsyms, UINT64_MAX);
    uint64_t anchor = kernel->anchor_is_stext ? kallsyms->text_start : kallsyms->image_start;
    kernel->kallsyms_slide = kernel->anchor - anchor;
    if (anchor && kallsyms->text_end)
        return true;
    kallsyms_close(kallsyms);
    *kallsyms = (struct kallsyms){.fd = -1};
    return false;
}

static void open_image(struct recorded_kernel *kernel, const struct recorded_run *run, struct bytes build_id)
{
    static const char *const patterns[] = {"%s/usr/lib/debug/boot/vmlinux-%s",
                                           "%s/usr/lib/debug/lib/modules/%s/vmlinux", "%s/boot/vmlinux-%s",
                                           "%s/lib/modules/%s/build/vmlinux", "%s/vmlinux%.0s"};
    const char *const roots[] = {run->import->options->symfs, "", "."};
    AUTO(path_list_free) path_list paths = {0};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        for (size_t j = 0; roots[i] && j < COUNT_OF(patterns); j++)
            vector_push(&paths, string_format(patterns[j], roots[i], run->header->release ? run->header->release : ""));
    AUTO_POINTER(native_file_free) struct native_file *image = recorded_open_by_build_id(run, build_id, &paths);
    if (!image)
        return;
    image->format->add_symbols(image, NULL, NULL, &kernel->image_symbols);
    vector_each (symbol, &kernel->image_symbols)
        if (image && text_equal(symbol->name, kernel->anchor_is_stext ? "_stext" : "_text")) {
            kernel->image_slide = kernel->anchor - symbol->start;
            kernel->image = TAKE(image);
        }
    kernel->image_symbols.count = kernel->image ? kernel->image_symbols.count : 0;
    symbol_table_seal(&kernel->image_symbols);
}

/* Returns why there are no names, or NULL. */
static const char *find_names_and_code(struct recorded_kernel *kernel, const struct recorded_run *run)
{
    if (!kernel->anchor)
        return "perf was not allowed to see where the kernel lay; record as root, with kernel.kptr_restrict below 2";
    AUTO(buffer_free) struct buffer notes = {0};
    struct bytes running = kernel_build_id("", &notes);
    bool is_same_build =
        kernel->build_id.size ? perf_build_id_matches(kernel->build_id, running) : recorded_on_this_system(run);
    bool has_names = is_same_build && open_kallsyms(kernel, "/proc/kallsyms");
    kernel->is_running = has_names && !kernel->kallsyms_slide && recorded_on_this_system(run);
    if (kernel->is_running) {
        kernel->core = native_elf_from_fd(file_open_regular("/proc/kcore"));
        kernel->running_modules = file_text("/proc/modules");
    }
    AUTO(path_list_free) path_list cached = {0};
    recorded_add_cached(run, kernel->build_id, "kallsyms", &cached);
    vector_each (path, &cached)
        has_names = has_names || open_kallsyms(kernel, *path);
    open_image(kernel, run, is_same_build ? running : kernel->build_id);
    if (has_names || kernel->image)
        return NULL;
    if (is_same_build && geteuid() != 0)
        return "/proc/kallsyms hides the kernel's addresses from this user; import as root";
    return is_same_build ? kernel_advice_on_symbols("")
                         : "the recorded kernel is not known to be the one that runs here, and no vmlinux has its "
                           "build id; import on that machine, put its vmlinux under --symfs, or unpack its perf "
                           "archive in ~/.debug";
}

static bool module_is_still_loaded(const struct recorded_kernel *kernel, const struct extra_code *module)
{
    AUTO_FREE char *address = string_format(" 0x%" PRIx64, module->start);
    return kernel->running_modules && strstr(kernel->running_modules, address);
}

static struct symbol shifted_symbol(const struct symbol *symbol, uint64_t slide)
{
    return symbol ? (struct symbol){.start = symbol->start + slide, .end = symbol->end + slide, .name = symbol->name}
                  : (struct symbol){0};
}

/* Only the kernel proper moves as a whole from boot to boot. */
static struct symbol symbol_at(struct recorded_kernel *kernel, uint64_t address)
{
    const struct extra_code *extra = range_map_at(&kernel->extras, address);
    if (extra && extra->is_function)
        return (struct symbol){.start = extra->start, .end = extra->end, .name = extra->name};
    uint64_t listed = address - kernel->kallsyms_slide;
    bool is_in_text = listed >= kernel->kallsyms.text_start && listed < kernel->kallsyms.text_end;
    if (extra ? module_is_still_loaded(kernel, extra) : is_in_text)
        return shifted_symbol(kallsyms_find(&kernel->kallsyms, listed), kernel->kallsyms_slide);
    return shifted_symbol(extra ? NULL : symbol_table_find(&kernel->image_symbols, address - kernel->image_slide),
                          kernel->image_slide);
}

static struct symbol page_of_module(struct recorded_kernel *kernel, uint64_t address)
{
    const struct extra_code *module = range_map_at(&kernel->extras, address);
    if (!module)
        return (struct symbol){0};
    uint64_t offset = (address - module->start) / PAGE * PAGE, start = module->start + offset;
    return (struct symbol){.start = start,
                           .end = start + MIN(PAGE, module->end - start),
                           .name = arena_format(&kernel->arena, "%s+0x%" PRIx64, module->name, offset)};
}

static void name_address(void *kernel, uint64_t address, struct buffer *out)
{
    struct symbol symbol = symbol_at(kernel, address);
    if (symbol.name)
        name_with_offset(out, symbol.name, address - symbol.start);
}

static bool read_code(const struct native_file *file, uint64_t address, size_t size, struct buffer *out)
{
    return file && file->format->read(file, address, size, out);
}

static void store_bytes(struct recorded_kernel *kernel, struct import *import, const struct code_record *code)
{
    AUTO(buffer_free) struct buffer bytes = {0};
    bool is_extra = range_map_at(&kernel->extras, code->address);
    if (!is_extra && (read_code(kernel->core, code->address, code->size, &bytes) ||
                      read_code(kernel->image, code->address - kernel->image_slide, code->size, &bytes)))
        code_bytes_store(import->writer, isa_find(import->architecture), code, buffer_bytes(&bytes),
                         (struct address_namer){.name = name_address, .context = kernel});
    else
        code_bytes_store_missing(import->writer, code->id,
                                 is_extra ? "it is in a kernel module or a BPF program, whose code a perf.data lacks"
                                          : "no vmlinux here has its build id; install the kernel's debug package");
}

void recorded_kernel_store_function(struct recorded_kernel *kernel, const struct recorded_run *run, uint64_t address)
{
    struct writer *writer = run->import->writer;
    if (!kernel->is_open)
        writer_add(writer, &(struct record){.type = RECORD_MODULE,
                                            .module = {.id = MODULE_KERNEL,
                                                       .path = "kernel",
                                                       .build_id = kernel->build_id,
                                                       .problem = find_names_and_code(kernel, run)}});
    kernel->is_open = true;
    if (range_map_at(&kernel->stored_addresses, address))
        return;
    struct symbol symbol = symbol_at(kernel, address);
    symbol = symbol.name ? symbol : page_of_module(kernel, address);
    if (!symbol.name || symbol.end <= symbol.start || symbol.end - symbol.start > CODE_SIZE_LIMIT)
        return;
    struct code_record code = {.id = writer_new_code_id(writer),
                               .name = symbol.name,
                               .address = symbol.start,
                               .size = symbol.end - symbol.start,
                               .module = MODULE_KERNEL,
                               .file_offset = symbol.start};
    writer_add(writer, &(struct record){.type = RECORD_CODE, .code = code});
    store_bytes(kernel, run->import, &code);
    range_map_set(&kernel->stored_addresses, symbol.start, symbol.end, kernel);
    if (kernel->image && !range_map_at(&kernel->extras, address))
        vector_push(&kernel->stored, {.id = code.id,
                                      .start = symbol.start - kernel->image_slide,
                                      .end = symbol.end - kernel->image_slide,
                                      .name = {.name = symbol.name}});
}

void recorded_kernel_store_lines(struct recorded_kernel *kernel, struct writer *writer)
{
    if (kernel->stored.count)
        kernel->image->format->store_lines(kernel->image, writer, &kernel->stored);
}

void recorded_kernel_free(struct recorded_kernel *kernel)
{
    kallsyms_close(&kernel->kallsyms);
    native_file_free(kernel->image);
    native_file_free(kernel->core);
    vector_free(&kernel->image_symbols);
    vector_free(&kernel->stored);
    range_map_free(&kernel->extras);
    range_map_free(&kernel->stored_addresses);
    arena_free(&kernel->arena);
    free(kernel->running_modules);
    free(kernel);
}
