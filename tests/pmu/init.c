/* The guest's first process. It runs each line of /jobs and powers off.
 *
 * A line is: user id, perf_event_paranoid, then the words of a command, which may start with
 * NAME=VALUE. Its standard output and error follow "@@ output" and "@@ errors" on the console. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { MAX_WORDS = 64 };

static _Noreturn void become(char **words)
{
    uid_t user = (uid_t)strtol(words[0], NULL, 10);
    FILE *paranoid = fopen("/proc/sys/kernel/perf_event_paranoid", "w");

    if (!paranoid || fputs(words[1], paranoid) < 0 || fclose(paranoid) != 0 ||
        dup2(creat("/errors", 0644), STDERR_FILENO) < 0 || setgid(user) != 0 || setuid(user) != 0)
        _exit(126);
    for (words += 2; *words && strchr(*words, '='); words++)
        putenv(*words);
    if (*words)
        execv(*words, words);
    _exit(127);
}

static void run(char *line)
{
    char *words[MAX_WORDS] = {strtok(line, " \n")};
    int status = 0;

    for (size_t i = 1; i < MAX_WORDS - 1 && (words[i] = strtok(NULL, " \n")); i++)
        continue;
    puts("@@ output");
    fflush(stdout);

    pid_t child = fork();

    if (child == 0)
        become(words);
    waitpid(child, &status, 0);
    puts("@@ errors");

    FILE *errors = fopen("/errors", "r");

    for (int c; errors && (c = getc(errors)) != EOF;)
        putchar(c);
    if (errors)
        fclose(errors);
    printf("@@ exit %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

int main(void)
{
    FILE *jobs = fopen("/jobs", "re");
    char line[4096];

    mount("proc", "/proc", "proc", 0, NULL);
    mount("sysfs", "/sys", "sysfs", 0, NULL);
    mount("devtmpfs", "/dev", "devtmpfs", 0, NULL);
    while (jobs && fgets(line, sizeof line, jobs))
        run(line);
    fflush(stdout);
    tcdrain(STDOUT_FILENO);
    return reboot(RB_POWER_OFF);
}
