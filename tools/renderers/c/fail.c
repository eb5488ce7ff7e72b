#include "fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

_Noreturn void fail(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    exit(status);
}

bool check(FarfieldStatus status) {
    if (status < 0) {
        fail(status == FARFIELD_ERROR_ARGUMENT ? EXIT_BAD_INPUT : EXIT_FAILURE, "%s", farfield_error());
    }
    return status == FARFIELD_OK;
}
