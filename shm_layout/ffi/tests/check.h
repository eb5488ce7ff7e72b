// Prints the location and exits, unless a condition is true.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "farfield.h"

#define DEADLINE_MS 60000

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, farfield_error()), exit(1)))
