/* Moves particles that are wide structs, or arrays of their members. */
#include "trial.h"

enum { COUNT = 200000 }; /* held out */
static struct particle {
    float x, speed;
    char name[248];
} * particles;
static float xs[COUNT], speeds[COUNT];

OPERATION slow(void)
{
    for (int i = 0; i < COUNT; i++)
        particles[i].x += particles[i].speed; /* finding: strided-access */
    return 0;
}

OPERATION mended(void)
{
    for (int i = 0; i < COUNT; i++)
        xs[i] += speeds[i];
    return (long)xs[7];
}

int main(int count, char **arguments)
{
    particles = calloc(COUNT, sizeof *particles);
    speeds[count] = 1;
    return trial_run(arguments, slow, mended);
}
