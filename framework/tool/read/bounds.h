/* The most that a file may hold, far above real use. docs/results.md states the same figures. */
#ifndef TR_READ_BOUNDS_H
#define TR_READ_BOUNDS_H

enum {
    TR_MAX_FILE_BYTES = 1 << 30,
    TR_MAX_DEPTH = 64,
    TR_MAX_FILE_CASES = 1000000, /* or rows, in a comparison or in Google Benchmark's JSON */
    TR_MAX_CASE_METRICS = 1000,  /* finding one by name is a search */
    TR_MAX_SERIES_VALUES = 10000000,
    TR_MAX_LIST_ITEMS = 100000,     /* of any other array */
    TR_MAX_CONTEXT_VALUES = 1000000 /* in all contexts together */
};

#endif
