// Reads a Matrix Market file as a graph. Each listed entry of a coordinate file is an edge, whatever its value, and
// so is each non-zero of an array file.
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "demo.h"

static const char BLANKS[] = " \t\r\n";

typedef struct {
    const char *path;
    FILE *file;
    char *line, *rest;
    size_t capacity;
    uint64_t line_number;
} Reader;

typedef struct {
    bool is_array;
    // Numbers after the indices of an entry: 0, 1 or 2.
    int values;
    // An array file lists column j from row j + first_row_offset, unless it is general.
    bool general;
    int first_row_offset;
} Banner;

__attribute__((noreturn, format(printf, 2, 3))) static void reject(const Reader *reader, const char *format, ...) {
    char problem[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    fail("%s, line %" PRIu64 ": %s", reader->path, reader->line_number ? reader->line_number : 1, problem);
}

// Moves to the next line that is neither blank nor, unless those are wanted, a comment.
static bool next_line(Reader *reader, bool with_comments) {
    while (getline(&reader->line, &reader->capacity, reader->file) >= 0) {
        reader->rest = reader->line;
        if (reader->line_number++ == 0 && strncmp(reader->rest, "\xEF\xBB\xBF", 3) == 0) {
            reader->rest += 3;
        }
        reader->rest += strspn(reader->rest, BLANKS);
        const char *line_end = reader->rest + strcspn(reader->rest, "\r");
        if (line_end[strspn(line_end, BLANKS)]) {
            reject(reader, "a line ends in CR alone; save the file with LF or CRLF line ends");
        }
        if (*reader->rest && (with_comments || *reader->rest != '%')) {
            return true;
        }
    }
    if (ferror(reader->file)) {
        fail("%s: %s", reader->path, strerror(errno));
    }
    return false;
}

// The line's next word, or NULL.
static char *next_word(Reader *reader) {
    char *word = reader->rest + strspn(reader->rest, BLANKS);
    reader->rest = word + strcspn(word, BLANKS);
    if (*reader->rest) {
        *reader->rest++ = '\0';
    }
    return *word ? word : NULL;
}

static char *expect_word(Reader *reader, const char *what) {
    char *word = next_word(reader);
    if (!word) {
        reject(reader, "the %s is missing", what);
    }
    return word;
}

static void expect_line_end(Reader *reader) {
    const char *word = next_word(reader);
    if (word && *word != '%') {
        reject(reader, "\"%.40s\" is more than this line should hold", word);
    }
}

static uint64_t expect_whole_number(Reader *reader, const char *what, uint64_t least, uint64_t most) {
    char *word = expect_word(reader, what), *end;
    uint64_t number = strtoull(word, &end, 10);
    if (*end || *word == '-' || number < least || number > most) {
        reject(reader, "the %s is \"%.40s\", not a whole number from %" PRIu64 " to %" PRIu64, what, word, least, most);
    }
    return number;
}

// Reads the rest of an entry's line, and tells whether its value is other than zero.
static bool expect_value(Reader *reader, const Banner *banner) {
    bool non_zero = false;
    for (int part = 0; part < banner->values; part++) {
        char *word = expect_word(reader, part ? "imaginary part" : "value"), *end;
        non_zero |= strtod(word, &end) != 0;
        // Fortran writes 1.5D+00.
        if (end > word && (*end == 'D' || *end == 'd')) {
            strtol(end + 1, &end, 10);
        }
        if (*end) {
            reject(reader, "the value \"%.40s\" is not a number", word);
        }
    }
    expect_line_end(reader);
    return non_zero;
}

// The position of the next word in a list of choices, written as "one, two, three".
static int expect_choice(Reader *reader, const char *what, const char *choices) {
    const char *word = expect_word(reader, what), *choice = choices;
    for (int position = 0; *choice; position++) {
        size_t length = strcspn(choice, ",");
        if (strlen(word) == length && strncasecmp(word, choice, length) == 0) {
            return position;
        }
        choice += length + strspn(choice + length, ", ");
    }
    reject(reader, "the %s is \"%.40s\"; it must be one of: %s", what, word, choices);
}

static Banner read_banner(Reader *reader) {
    const char *word = next_line(reader, true) ? next_word(reader) : "";
    if (*word != '%' || strcasecmp(word + strspn(word, "%"), "MatrixMarket") != 0) {
        reject(reader, "a Matrix Market file is uncompressed ASCII or UTF-8 text, and starts with a line such as "
                       "\"%%%%MatrixMarket matrix coordinate real general\"");
    }
    static const int values_of_field[] = {0, 1, 1, 1, 2};
    Banner banner;
    expect_choice(reader, "object", "matrix");
    banner.is_array = expect_choice(reader, "format", "coordinate, array") == 1;
    banner.values = values_of_field[expect_choice(reader, "field", "pattern, integer, real, double, complex")];
    int symmetry = expect_choice(reader, "symmetry", "general, symmetric, hermitian, skew-symmetric");
    banner.general = symmetry == 0;
    banner.first_row_offset = symmetry == 3;
    if (banner.is_array && banner.values == 0) {
        reject(reader, "an array file cannot be a pattern");
    }
    return banner;
}

static void expect_entry_line(Reader *reader, uint64_t entries_read) {
    if (!next_line(reader, false)) {
        reject(reader, "the file ends after %" PRIu64 " entries, fewer than its size line promises", entries_read);
    }
}

static void read_coordinates(Reader *reader, const Banner *banner, Edges *edges) {
    uint64_t count = expect_whole_number(reader, "number of entries", 0, GrB_INDEX_MAX);
    expect_line_end(reader);
    while (edges->count < count) {
        expect_entry_line(reader, edges->count);
        GrB_Index row = expect_whole_number(reader, "row index", 1, edges->vertices);
        GrB_Index col = expect_whole_number(reader, "column index", 1, edges->vertices);
        expect_value(reader, banner);
        add_edge(edges, row - 1, col - 1);
    }
}

static void read_array(Reader *reader, const Banner *banner, Edges *edges) {
    expect_line_end(reader);
    uint64_t entries_read = 0;
    for (GrB_Index col = 0; col < edges->vertices; col++) {
        for (GrB_Index row = banner->general ? 0 : col + banner->first_row_offset; row < edges->vertices; row++) {
            expect_entry_line(reader, entries_read++);
            if (expect_value(reader, banner)) {
                add_edge(edges, row, col);
            }
        }
    }
}

Edges read_matrix_market(const char *path) {
    Reader reader = {.path = path, .file = fopen(path, "r")};
    if (!reader.file) {
        fail("%s: %s", path, strerror(errno));
    }
    Banner banner = read_banner(&reader);
    if (!next_line(&reader, false)) {
        reject(&reader, "the file ends before its size line");
    }
    Edges edges = {.vertices = expect_whole_number(&reader, "number of rows", 0, GrB_INDEX_MAX + 1)};
    GrB_Index cols = expect_whole_number(&reader, "number of columns", 0, GrB_INDEX_MAX + 1);
    if (cols != edges.vertices) {
        reject(&reader, "the matrix is %" PRIu64 " x %" PRIu64 ", and a graph needs a square one", edges.vertices,
               cols);
    }
    (banner.is_array ? read_array : read_coordinates)(&reader, &banner, &edges);
    if (next_line(&reader, false)) {
        reject(&reader, "there are more entries than the size line promises");
    }
    free(reader.line);
    fclose(reader.file);
    return edges;
}
