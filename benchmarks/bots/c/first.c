/* Answers with the first legal entry, as cheaply as it can. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(void) {
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        char *entry = strstr(line, "\"legal\":[");
        if (!entry) continue;
        entry += strlen("\"legal\":[");
        char *end = strchr(entry, '}');
        end[1] = '\n';
        if (write(1, entry, end + 2 - entry) < 0) return 1;
    }
    return 0;
}
