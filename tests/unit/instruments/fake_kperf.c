/* A shared library that stands in for macOS's kperf, kperfdata and thread_selfcounts. */
#include "fake_kperf.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { FIXED = 1, CONFIGURABLE = 2, SLOTS = 2 + FAKE_CONFIGURABLE };

static struct fake_mac own, *mac = &own;

__attribute__((constructor)) static void share_state(void)
{
    const char *path = getenv("FAKE_KPERF_STATE");
    int fd = path ? open(path, O_RDWR) : -1;

    if (fd >= 0) {
        mac = mmap(NULL, sizeof *mac, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        close(fd);
    }
}

struct fake_mac *fake_mac(void)
{
    return mac;
}

void fake_mac_work(void)
{
    mac->cycles += FAKE_CYCLES;
    mac->instructions += FAKE_INSTRUCTIONS;
    for (int i = 0; i < FAKE_CONFIGURABLE; i++)
        if (mac->counting & mac->thread_counting & CONFIGURABLE)
            mac->counters[i] += 100 * mac->config[i];
}

static bool fails(bool needs_root)
{
    errno = needs_root && mac->not_root ? EPERM : ++mac->calls == mac->failing_call ? EIO : 0;
    return errno;
}

static bool change(const char *what, unsigned value)
{
    size_t used = strlen(mac->log);

    if (fails(true))
        return false;
    snprintf(mac->log + used, sizeof mac->log - used, "%s=%u ", what, value);
    return true;
}

/* Reading takes a cycle and an instruction. */
static void tick(void)
{
    mac->cycles += !mac->still;
    mac->instructions += !mac->still;
}

int kpc_force_all_ctrs_get(int *forced)
{
    *forced = mac->owner != 0;
    return -fails(true);
}

int kpc_force_all_ctrs_set(int forced)
{
    if (mac->owner && mac->owner != getpid()) {
        errno = EACCES;
        return -1;
    }
    if (!change("force", forced))
        return -1;
    mac->owner = forced ? getpid() : 0;
    return 0;
}

uint32_t kpc_get_counting(void)
{
    return mac->counting;
}

int kpc_set_counting(uint32_t classes)
{
    return change("counting", classes) ? (mac->counting = classes, 0) : -1;
}

uint32_t kpc_get_thread_counting(void)
{
    return mac->thread_counting;
}

int kpc_set_thread_counting(uint32_t classes)
{
    return change("thread", classes) ? (mac->thread_counting = classes, 0) : -1;
}

uint32_t kpc_get_config_count(uint32_t classes)
{
    return classes & CONFIGURABLE ? FAKE_CONFIGURABLE - !mac->owner : 0;
}

uint32_t kpc_get_counter_count(uint32_t classes)
{
    return (classes & FIXED ? 2 : 0) + kpc_get_config_count(classes);
}

int kpc_get_config(uint32_t classes, uint64_t *config)
{
    memcpy(config, mac->config, kpc_get_config_count(classes) * sizeof *config);
    return -fails(true);
}

int kpc_set_config(uint32_t classes, uint64_t *config)
{
    if (!change("config", classes))
        return -1;
    memcpy(mac->config, config, kpc_get_config_count(classes) * sizeof *config);
    return 0;
}

int kpc_get_thread_counters(uint32_t thread, uint32_t count, uint64_t *out)
{
    if (fails(true) || thread != 0 || count < SLOTS)
        return -1;
    tick();
    if (mac->counting & mac->thread_counting & FIXED) {
        out[mac->intel] = mac->cycles;
        out[!mac->intel] = mac->instructions;
        memcpy(out + 2, mac->counters, sizeof mac->counters);
    }
    return 0;
}

int thread_selfcounts(int kind, uint64_t *out, size_t size)
{
    if (fails(false) || kind != 1 || size != 16)
        return -1;
    tick();
    out[0] = mac->instructions;
    out[1] = mac->cycles;
    return 0;
}

/* An event's number is its row. */
static const char *names[][2] = {
    {"FIXED_CYCLES", "CPU_CLK_UNHALTED.THREAD"},
    {"FIXED_INSTRUCTIONS", "INST_RETIRED.ANY"},
    {"INST_BRANCH", "BR_INST_RETIRED.ALL_BRANCHES"},
    {"BRANCH_MISPRED_NONSPEC", "BR_MISP_RETIRED.ALL_BRANCHES"},
    {"L1D_CACHE_MISS_LD", "MEM_LOAD_RETIRED.L1_MISS"},
    {"INST_LDST", "INST_LDST"},
};

struct config {
    bool forced;
    size_t count, used, slots[SLOTS];
    uint64_t registers[FAKE_CONFIGURABLE];
};

int kpep_config_create(void *database, struct config **config)
{
    (void)database;
    if (fails(false))
        return 2;
    *config = calloc(1, sizeof **config);
    mac->live_objects++;
    return 0;
}

void kpep_config_free(struct config *config)
{
    mac->live_objects--;
    free(config);
}

int kpep_db_create(const char *name, struct config **database)
{
    return name ? 7 : kpep_config_create(NULL, database);
}

void kpep_db_free(struct config *database)
{
    kpep_config_free(database);
}

int kpep_db_event(void *database, const char *name, const char *(**event)[2])
{
    for (*event = names; database && *event < names + sizeof names / sizeof *names; ++*event)
        if (strcmp((**event)[mac->intel], name) == 0)
            return fails(false);
    return 11;
}

int kpep_config_force_counters(struct config *config)
{
    config->forced = true;
    return fails(false);
}

/* Configurable counters are handed out from the top, so that the map matters. */
int kpep_config_add_event(struct config *config, const char *(**event)[2], uint32_t user_only,
                          uint32_t *conflicts)
{
    size_t number = (size_t)(*event - names);

    (void)user_only, (void)conflicts;
    if (fails(false) || !config->forced || (number >= 2 && config->used == FAKE_CONFIGURABLE))
        return 12;
    if (number < 2) {
        config->slots[config->count++] = number ^ mac->intel;
    } else {
        config->slots[config->count++] = SLOTS - ++config->used;
        config->registers[FAKE_CONFIGURABLE - config->used] = number;
    }
    return 0;
}

int kpep_config_kpc_classes(struct config *config, uint32_t *classes)
{
    *classes = FIXED | (config->used ? CONFIGURABLE : 0);
    return fails(false);
}

int kpep_config_kpc_map(struct config *config, size_t *slots, size_t bytes)
{
    memcpy(slots, config->slots, sizeof config->slots);
    return fails(false) || bytes < sizeof config->slots;
}

int kpep_config_kpc(struct config *config, uint64_t *registers, size_t bytes)
{
    memcpy(registers, config->registers, sizeof config->registers);
    return fails(false) || bytes < sizeof config->registers;
}
