/* Many machines have neither kcore nor a vmlinux, so this test's own executable plays each, in a root of our own. */
#include "support.h"

#include "base/file.h"
#include "capture/elf/elf_symbols.h"
#include "capture/kernel/kernel.h"
#include "capture/kernel/kernel_advice.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

__asm__(".text\n.globl _stext\n_stext: nop\n");

int pretend_kernel_function(int x);
int pretend_kernel_function(int x)
{
    return x * 12345;
}

static struct symbol own_symbol(const struct elf_file *self, const char *name)
{
    AUTO(vector_free) symbol_table symbols = {0};
    elf_add_symbols(self, &symbols);
    vector_each (symbol, &symbols)
        if (strcmp(symbol->name, name) == 0)
            return *symbol;
    abort();
}

enum offer { OFFER_NOTHING, OFFER_NAMES, OFFER_KCORE, OFFER_VMLINUX };

static struct report *sample_pretend_kernel(enum offer offer)
{
    AUTO_FREE char *path = realpath("/proc/self/exe", NULL);
    AUTO_POINTER(elf_file_free) struct elf_file *self = elf_file_from_fd(file_open_regular(path));
    struct symbol function = own_symbol(self, "pretend_kernel_function");
    uint64_t slide = offer == OFFER_KCORE ? 0 : 0xffffffff81000000, shown = offer == OFFER_NOTHING ? 0 : UINT64_MAX;
    char root[] = "/tmp/hotasm-test-XXXXXX";
    assert_non_null(mkdtemp(root));
    AUTO_FREE char *set_up =
        string_format("cd %s && mkdir -p proc/sys/kernel sys/kernel boot && echo 9.9 > proc/sys/kernel/osrelease && "
                      "printf '%016" PRIx64 " T _stext\\n%016" PRIx64 " t schedule\\n%016" PRIx64
                      " T next\\t[module]\\n' > proc/kallsyms && "
                      "$(command -v %s-linux-gnu-objcopy || echo objcopy) -O binary -j .note.gnu.build-id '%s' "
                      "sys/kernel/notes && ln -s '%s' %s",
                      root, (own_symbol(self, "_stext").start + slide) & shown, (function.start + slide) & shown,
                      (function.end + slide) & shown, isa_host_name(), path, path,
                      (const char *[]){"unused", "unused", "proc/kcore", "boot/vmlinux-9.9"}[offer]);
    assert_int_equal(system(set_up), 0);

    struct draft draft = draft_new(0);
    writer_add_property(draft.writer, "architecture", isa_host_name());
    struct kernel *kernel = kernel_new(root);
    kernel_store_function(kernel, draft.writer, function.start + slide);
    kernel_store_lines(kernel, draft.writer);
    kernel_free(kernel);
    writer_add_sample(draft.writer,
                      &(struct sample){.time = 1, .address = function.start + slide, .period = 1, .mode = MODE_KERNEL});
    AUTO_FREE char *clean_up = string_format("rm -r %s", root);
    assert_int_equal(system(clean_up), 0);
    struct report_options options = REPORT_DEFAULTS;
    options.print_margin = 100;
    return report_from_draft(&draft, NULL, &options);
}

static bool shows_the_multiplication(const struct report *report)
{
    vector_each (listed, &report->listed.items[0]->listing)
        if (listed->operands && strstr(listed->operands, "0x3039"))
            return samples_in(report, "schedule") == 1;
    return false;
}

TEST(hidden_symbols_are_explained)
{
    AUTO_POINTER(report_discard) struct report *report = sample_pretend_kernel(OFFER_NOTHING);
    assert_string_equal(report->origins.items->name, "kernel");
    assert_contains(diagnostic_of(report, "kernel-symbols-hidden"), geteuid() ? "run as root" : "CAP_SYSLOG");
}

TEST(names_without_bytes_are_explained)
{
    AUTO_POINTER(report_discard) struct report *report = sample_pretend_kernel(OFFER_NAMES);
    assert_int_equal(samples_in(report, "schedule"), 1);
    assert_contains(diagnostic_of(report, "no-code-bytes"), "/proc/kcore");
}

TEST(bytes_come_from_kcore)
{
    AUTO_POINTER(report_discard) struct report *report = sample_pretend_kernel(OFFER_KCORE);
    assert_true(shows_the_multiplication(report));
}

TEST(bytes_and_lines_come_from_a_vmlinux_that_was_loaded_elsewhere)
{
    AUTO_POINTER(report_discard) struct report *report = sample_pretend_kernel(OFFER_VMLINUX);
    assert_true(shows_the_multiplication(report));
    assert_contains(report->lines.items->file, "kernel_test.c");
}

static void run_in(const char *folder, const char *command)
{
    AUTO_FREE char *line = string_format("cd %s && %s", folder, command);
    assert_int_equal(system(line), 0);
}

TEST(advice_fits_each_way_of_hiding_the_kernel)
{
    char root[] = "/tmp/hotasm-test-XXXXXX";
    assert_non_null(mkdtemp(root));
    assert_contains(kernel_advice_on_symbols(root), "CONFIG_KALLSYMS");
    run_in(root, "mkdir -p proc/sys/kernel sys/kernel/security && ln -s /dev/null proc/kallsyms");
    assert_contains(kernel_advice_on_symbols(root), "masks");
    run_in(root, "rm proc/kallsyms && touch proc/kallsyms && echo 2 > proc/sys/kernel/kptr_restrict");
    assert_contains(kernel_advice_on_symbols(root), "kptr_restrict");
    assert_contains(kernel_advice_on_code(root, EINVAL), "masks");
    assert_contains(kernel_advice_on_code(root, EPERM), geteuid() ? "run as root" : "CAP_SYS_RAWIO");
    run_in(root, "echo 'none integrity [confidentiality]' > sys/kernel/security/lockdown");
    assert_contains(kernel_advice_on_code(root, EPERM), "lockdown");
    run_in(root, "rm -r proc sys");
    assert_int_equal(rmdir(root), 0);
}

RUN_TESTS(CASE(advice_fits_each_way_of_hiding_the_kernel), CASE(hidden_symbols_are_explained),
          CASE(names_without_bytes_are_explained), CASE(bytes_come_from_kcore),
          CASE(bytes_and_lines_come_from_a_vmlinux_that_was_loaded_elsewhere))
