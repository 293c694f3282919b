/* Works in a coroutine whose stack lies just below memory whose faults nobody serves. It exits with 2 if it cannot. */
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { SIZE = 64 << 10 };

static void work(void)
{
    for (volatile long i = 0; i < 300000000; i++)
        continue;
}

int main(void)
{
    char *memory = mmap(NULL, 2 * SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC);
    struct uffdio_register range = {.range = {.start = (unsigned long)memory + SIZE, .len = SIZE},
                                    .mode = UFFDIO_REGISTER_MODE_MISSING};
    if (ioctl(faults, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API}) || ioctl(faults, UFFDIO_REGISTER, &range))
        return 2;
    ucontext_t first, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = memory, .ss_size = SIZE};
    coroutine.uc_link = &first;
    makecontext(&coroutine, work, 0);
    return swapcontext(&first, &coroutine);
}
