/* Just enough JSON for the referee's compact messages. A value is a pointer to its first character, or NULL. */
#include <string.h>

/* The character after a value. */
static inline const char *json_end(const char *at) {
    for (int depth = 0; *at; at++) {
        if (*at == '"') {
            for (at++; *at != '"'; at++)
                if (*at == '\\') at++;
        } else if (*at == '{' || *at == '[') {
            depth++;
        } else if (*at == '}' || *at == ']') {
            if (depth-- == 0) break;
        } else if (depth == 0 && (*at == ',' || *at == ':')) {
            break;
        }
    }
    return at;
}

/* The first item of an array. */
static inline const char *json_first(const char *array) {
    return array && array[1] != ']' && array[1] != '}' ? array + 1 : NULL;
}

/* The item after this one. */
static inline const char *json_next(const char *item) {
    const char *end = json_end(item);
    return *end == ',' || *end == ':' ? end + 1 : NULL;
}

/* Whether a value is this string. */
static inline int json_is(const char *value, const char *text) {
    size_t length = strlen(text);
    return value && *value == '"' && strncmp(value + 1, text, length) == 0 && value[length + 1] == '"';
}

/* A field of an object. Read a number with atoi(). */
static inline const char *json_get(const char *object, const char *name) {
    for (const char *key = json_first(object); key; key = json_next(json_next(key)))
        if (json_is(key, name)) return json_next(key);
    return NULL;
}
