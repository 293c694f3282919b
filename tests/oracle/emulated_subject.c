/* Steps an AArch64 program under qemu-user, by GDB's remote protocol over a socket in the working folder. */
#include "subject.h"

#include "isa/isa.h"
#include "view/common/phrases.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define SOCKET_NAME "oracle.socket"

enum { FIRST_VECTOR = 34, PIECE = 1024, PACKET_LIMIT = 4096 };

struct emulated {
    struct subject subject;
    pid_t pid;
    FILE *in, *out;
    char reply[PACKET_LIMIT];
};

static void send_packet(struct emulated *emulated, const char *head, const void *bytes, size_t size)
{
    AUTO(buffer_free) struct buffer text = {0};
    buffer_print(&text, head);
    phrase_add_hex(&text, (struct bytes){.data = bytes, .size = size});
    unsigned sum = 0;
    for (size_t i = 0; i < text.size; i++)
        sum += text.data[i];
    fprintf(emulated->out, "$%s#%02x", buffer_text(&text), sum & 0xff);
    fflush(emulated->out);
}

static const char *receive(struct emulated *emulated)
{
    if (fscanf(emulated->in, "%*[^$]") == EOF || fscanf(emulated->in, "$%4095[^#]#%*c%*c", emulated->reply) != 1)
        *emulated->reply = 0;
    send(fileno(emulated->out), "+", 1, MSG_NOSIGNAL);
    return emulated->reply;
}

static bool receive_bytes(struct emulated *emulated, void *bytes, size_t size)
{
    const char *hex = receive(emulated);
    if (strlen(hex) < 2 * size || *hex == 'E')
        return false;
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)strtoul((const char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    return true;
}

struct __attribute__((packed)) general_registers {
    uint64_t values[THREAD_REGISTER_COUNT];
    uint32_t flags;
};

static void get(struct subject *subject, struct thread_state *state, bool with_vectors)
{
    struct emulated *emulated = (struct emulated *)subject;
    struct general_registers general;
    char head[16];
    send_packet(emulated, "g", NULL, 0);

    INSIST(receive_bytes(emulated, &general, sizeof general));
    memcpy(state->registers.values, &general, sizeof general.values);
    state->registers.known = (UINT64_C(1) << THREAD_REGISTER_COUNT) - 1;
    state->flags = general.flags;
    for (unsigned i = 0; with_vectors && i < 32; i++) {
        snprintf(head, sizeof head, "p%x", FIRST_VECTOR + i);
        send_packet(emulated, head, NULL, 0);
        INSIST(receive_bytes(emulated, state->vectors[i], 16));
    }
}

static void set(struct subject *subject, const struct thread_state *state, bool with_vectors)
{
    struct emulated *emulated = (struct emulated *)subject;
    struct general_registers general = {.flags = (uint32_t)state->flags};
    memcpy(&general, state->registers.values, sizeof general.values);
    send_packet(emulated, "G", &general, sizeof general);
    INSIST(strcmp(receive(emulated), "OK") == 0);
    for (unsigned i = 0; with_vectors && i < 32; i++) {
        char head[16];
        snprintf(head, sizeof head, "P%x=", FIRST_VECTOR + i);
        send_packet(emulated, head, state->vectors[i], 16);
        INSIST(strcmp(receive(emulated), "OK") == 0);
    }
}

static bool read_memory(void *emulated, uint64_t address, void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += PIECE) {
        AUTO_FREE char *head = string_format("m%" PRIx64 ",%zx", address + done, MIN(size - done, PIECE));
        send_packet(emulated, head, NULL, 0);
        if (!receive_bytes(emulated, (uint8_t *)bytes + done, MIN(size - done, PIECE)))
            return false;
    }
    return true;
}

static void write_memory(struct subject *subject, uint64_t address, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += PIECE) {
        AUTO_FREE char *head = string_format("M%" PRIx64 ",%zx:", address + done, MIN(size - done, PIECE));
        send_packet((struct emulated *)subject, head, (const uint8_t *)bytes + done, MIN(size - done, PIECE));
        INSIST(strcmp(receive((struct emulated *)subject), "OK") == 0);
    }
}

static bool step(struct subject *subject)
{
    send_packet((struct emulated *)subject, "s", NULL, 0);
    const char *reply = receive((struct emulated *)subject);
    return (*reply == 'S' || *reply == 'T') && strncmp(reply + 1, "05", 2) == 0;
}

/* qemu hears nothing from us while the program runs, but it reports a signal, which the program then never gets. */
static bool run(struct subject *subject, unsigned microseconds)
{
    struct emulated *emulated = (struct emulated *)subject;
    send_packet(emulated, "c", NULL, 0);
    usleep(microseconds);
    kill(emulated->pid, SIGINT);
    return *receive(emulated) == 'T' || *emulated->reply == 'S';
}

static void end(struct subject *subject)
{
    struct emulated *emulated = (struct emulated *)subject;
    kill(emulated->pid, SIGKILL);
    waitpid(emulated->pid, NULL, 0);
    fclose(emulated->in);
    fclose(emulated->out);
    free(emulated);
}

struct subject *subject_start_emulated(char **command)
{
    unlink(SOCKET_NAME);
    pid_t pid = fork();
    if (!pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        setenv("QEMU_GDB", SOCKET_NAME, 1);
        setenv("QEMU_CPU", "neoverse-n1", 1);
        execvp(command[0], command);
        _exit(127);
    }
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = SOCKET_NAME};
    INSIST(fd >= 0);
    while (connect(fd, (struct sockaddr *)&address, sizeof address)) {
        INSIST(waitpid(pid, NULL, WNOHANG) == 0);
        usleep(1000);
    }
    subject_share_core(pid);
    struct emulated *emulated = memory_zeroed(1, sizeof *emulated);
    *emulated = (struct emulated){.pid = pid, .in = fdopen(fd, "r"), .out = fdopen(dup(fd), "w")};
    emulated->subject = (struct subject){.convention = call_convention_find(isa_find("aarch64")),
                                         .vector_count = 32,
                                         .vector_size = 16,
                                         .get = get,
                                         .set = set,
                                         .read = read_memory,
                                         .write = write_memory,
                                         .step = step,
                                         .run = run,
                                         .end = end};
    /* qemu gives single registers only to a debugger that has asked for their description. */
    send_packet(emulated, "qXfer:features:read:target.xml:0,10", NULL, 0);
    receive(emulated);
    return &emulated->subject;
}
