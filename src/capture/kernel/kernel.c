#include "capture/kernel/kernel.h"

#include "base/file.h"
#include "base/range_map.h"
#include "capture/code/code_bytes.h"
#include "capture/kernel/kallsyms.h"
#include "capture/kernel/kernel_advice.h"
#include "capture/os/native_open.h"

#include <errno.h>

struct kernel {
    char *root;
    bool is_open;
    struct kallsyms kallsyms;
    struct native_file *core, *image;
    uint64_t slide; /* Adding this to an address in the image gives the address in the running kernel. */
    const char *missing;
    struct range_map stored_addresses;
    stored_functions stored; /* These functions are at the image's addresses. */
};

struct kernel *kernel_new(const char *root)
{
    struct kernel *kernel = memory_zeroed(1, sizeof *kernel);
    kernel->root = string_copy(root);
    return kernel;
}

static uint64_t text_start_of(struct native_file *image)
{
    AUTO(vector_free) symbol_table symbols = {0};
    image->format->add_symbols(image, NULL, NULL, &symbols);
    vector_each (symbol, &symbols)
        if (strcmp(symbol->name, "_stext") == 0)
            return symbol->start;
    return 0;
}

char *kernel_image_path(const char *root)
{
    static const struct {
        const char *before, *after;
    } candidates[] = {{.before = "/usr/lib/debug/boot/vmlinux-", .after = ""},
                      {.before = "/usr/lib/debug/lib/modules/", .after = "/vmlinux"},
                      {.before = "/boot/vmlinux-", .after = ""},
                      {.before = "/lib/modules/", .after = "/build/vmlinux"}};
    AUTO_FREE char *release = file_text("%s/proc/sys/kernel/osrelease", root);
    AUTO(buffer_free) struct buffer notes = {0};
    struct bytes build_id = kernel_build_id(root, &notes);
    for (size_t i = 0; release && build_id.size && i < COUNT_OF(candidates); i++) {
        AUTO_FREE char *path = string_format("%s%s%s%s", root, candidates[i].before, release, candidates[i].after);
        AUTO_POINTER(native_file_free) struct native_file *image = native_file_from_fd(file_open_regular(path), NULL);
        if (image && bytes_equal(image->build_id, build_id))
            return TAKE(path);
    }
    return NULL;
}

static void find_image(struct kernel *kernel)
{
    AUTO_FREE char *path = kernel_image_path(kernel->root);
    AUTO_POINTER(native_file_free)
    struct native_file *image = path ? native_file_from_fd(file_open_regular(path), NULL) : NULL;
    uint64_t text_start = image ? text_start_of(image) : 0;
    if (text_start && kernel->kallsyms.text_start) {
        kernel->slide = kernel->kallsyms.text_start - text_start;
        kernel->image = TAKE(image);
    }
}

static void open_kernel(struct kernel *kernel, struct writer *writer, uint64_t address)
{
    kernel->is_open = true;
    AUTO_FREE char *symbols = string_format("%s/proc/kallsyms", kernel->root);
    kallsyms_open(&kernel->kallsyms, symbols);
    kallsyms_find(&kernel->kallsyms, address);
    const char *problem = kernel->kallsyms.symbols.count ? NULL : kernel_advice_on_symbols(kernel->root);
    writer_add(writer, &(struct record){.type = RECORD_MODULE,
                                        .module = {.id = MODULE_KERNEL, .path = "kernel", .problem = problem}});

    AUTO_FREE char *core = string_format("%s/proc/kcore", kernel->root);
    int fd = file_open_regular(core);
    kernel->missing = kernel_advice_on_code(kernel->root, fd < 0 ? errno : 0);
    kernel->core = native_file_from_fd(fd, NULL);
    find_image(kernel);
}

static void name_address(void *context, uint64_t address, struct buffer *out)
{
    struct kernel *kernel = context;
    /* Most of the wrong guesses of a scan for call targets are nowhere near the kernel. */
    const struct symbol *symbol = address >> 63 ? kallsyms_find(&kernel->kallsyms, address) : NULL;
    if (symbol)
        name_with_offset(out, symbol->name, address - symbol->start);
}

void kernel_store_function(struct kernel *kernel, struct writer *writer, uint64_t address)
{
    if (range_map_at(&kernel->stored_addresses, address))
        return;
    if (!kernel->is_open)
        open_kernel(kernel, writer, address);
    const struct symbol *found = kallsyms_find(&kernel->kallsyms, address);
    if (!found)
        return;
    struct symbol symbol = *found;
    struct record record = {.type = RECORD_CODE,
                            .code = {
                                .id = writer_new_code_id(writer),
                                .name = symbol.name,
                                .address = symbol.start,
                                .size = symbol.end - symbol.start,
                                .module = MODULE_KERNEL,
                                .file_offset = symbol.start,
                            }};
    writer_add(writer, &record);
    range_map_set(&kernel->stored_addresses, symbol.start, symbol.end, kernel);
    vector_push(&kernel->stored, {.id = record.code.id,
                                  .start = symbol.start - kernel->slide,
                                  .end = symbol.end - kernel->slide,
                                  .name = {.name = symbol.name}});

    /* kcore is tried first, because the kernel patches its code as it boots. */
    AUTO(buffer_free) struct buffer bytes = {0};
    if ((kernel->core && kernel->core->format->read(kernel->core, symbol.start, record.code.size, &bytes)) ||
        (kernel->image &&
         kernel->image->format->read(kernel->image, symbol.start - kernel->slide, record.code.size, &bytes)))
        code_bytes_store(writer, isa_find(isa_host_name()), &record.code, buffer_bytes(&bytes),
                         (struct address_namer){.name = name_address, .context = kernel});
    else
        code_bytes_store_missing(writer, record.code.id,
                                 kernel->image ? "it is in a kernel module or a BPF program, which only /proc/kcore has"
                                               : kernel->missing);
}

void kernel_store_lines(struct kernel *kernel, struct writer *writer)
{
    if (kernel->image && kernel->image->format->store_lines)
        kernel->image->format->store_lines(kernel->image, writer, &kernel->stored);
}

void kernel_free(struct kernel *kernel)
{
    if (!kernel)
        return;
    if (kernel->is_open)
        kallsyms_close(&kernel->kallsyms);
    native_file_free(kernel->core);
    native_file_free(kernel->image);
    range_map_free(&kernel->stored_addresses);
    vector_free(&kernel->stored);
    free(kernel->root);
    free(kernel);
}
