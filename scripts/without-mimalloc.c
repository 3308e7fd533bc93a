// Valgrind cannot see inside mimalloc's heap. It replaces `malloc` and `free` by itself, and with this
// library preloaded it also replaces the functions that Rust calls in their place.
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/valgrind.h>

#define REPLACE(name) I_REPLACE_SONAME_FNNAME_ZU(NONE, name)

void *REPLACE(mi_malloc_aligned)(size_t size, size_t alignment) { return memalign(alignment, size); }
void *REPLACE(mi_zalloc_aligned)(size_t size, size_t alignment) { return memset(memalign(alignment, size), 0, size); }
void *REPLACE(mi_zalloc)(size_t size) { return calloc(1, size); }
void *REPLACE(mi_wmalloc_small)(size_t words) { return malloc(words * sizeof(size_t)); }
void *REPLACE(mi_wzalloc_small)(size_t words) { return calloc(words, sizeof(size_t)); }
void REPLACE(mi_free_small_nonnull)(void *block) { free(block); }

void *REPLACE(mi_realloc_aligned)(void *block, size_t size, size_t alignment) {
    size_t old_size = malloc_usable_size(block);
    void *moved = memcpy(memalign(alignment, size), block, old_size < size ? old_size : size);
    free(block);
    return moved;
}

// Every way into mimalloc's heap begins here, so a function that is missing above cannot go unnoticed.
void *REPLACE(_mi_malloc_generic)(void) {
    VALGRIND_PRINTF_BACKTRACE("mimalloc was reached: replace its caller in scripts/without-mimalloc.c\n");
    abort();
}
