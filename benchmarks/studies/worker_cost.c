/* Times a worker's whole life against that of an empty program, in turns, and prints both in µs.
 * Usage: worker_cost BENCHMARK_EXECUTABLE EMPTY_PROGRAM. The first needs a case named "empty". */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TURNS = 501 };

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e6 * (double)time.tv_sec + 1e-3 * (double)time.tv_nsec;
}

static double life_of(char *program)
{
    static const char request[] = "open case=empty\nfinish\n";
    char *words[] = {program, NULL}, *variables[] = {"TARE_WORKER=9", NULL};
    posix_spawn_file_actions_t actions;
    int pair[2], status = 1;
    pid_t child;

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) != 0 ||
        write(pair[0], request, sizeof request - 1) < 0)
        exit(EXIT_FAILURE);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pair[1], 9);

    double start = now();

    if (posix_spawn(&child, program, &actions, NULL, words, variables) != 0 ||
        waitpid(child, &status, 0) < 0 || status != 0)
        exit(EXIT_FAILURE);

    double life = now() - start;

    posix_spawn_file_actions_destroy(&actions);
    close(pair[0]);
    close(pair[1]);
    return life;
}

int main(int argc, char **argv)
{
    for (int turn = 0; argc == 3 && turn < TURNS; turn++) {
        double worker = life_of(argv[1]), empty = life_of(argv[2]);

        printf("%.1f %.1f\n", worker, empty);
    }
    return argc == 3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
