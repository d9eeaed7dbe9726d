/* Lets uncheese play a game written in C99 or C++.
 *
 *     #define UNCHEESE_IMPLEMENTATION      // in exactly one source file
 *     #include "uncheese.h"
 *
 *     const char *actions[] = {"LEFT", "RIGHT", NULL};
 *     uncheese *u = uncheese_connect(actions, 1.0 / 60);
 *     while (uncheese_next(u)) {
 *         if (uncheese_is_reset(u)) start(uncheese_seed(u), uncheese_number(u, "level", 1));
 *         else tick(uncheese_action_index(u));
 *         uncheese_put_number(u, "x", player.x);
 *     }
 *     uncheese_close(u);
 *
 * Define UNCHEESE_DISABLE in a release build: it then holds no socket code and never connects.
 * To report which code runs, build with -gdwarf-4 -DUNCHEESE_COVERAGE -fsanitize-coverage=trace-pc.
 * With MinGW, link with -lws2_32.
 */
#ifndef UNCHEESE_H
#define UNCHEESE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uncheese uncheese;

/* Returns NULL, having done nothing, unless UNCHEESE_PORT and UNCHEESE_TOKEN are set.
 * `actions` ends with NULL and outlives the connection. `step_seconds` may be 0 for unknown. */
uncheese *uncheese_connect(const char *const *actions, double step_seconds);
/* Sends the reply put together since the last call, and waits for a reset or a step.
 * Returns 0 once uncheese has hung up, or when `u` is NULL. */
int uncheese_next(uncheese *u);
void uncheese_close(uncheese *u);
/* Optional, before the first uncheese_next. Names memory that holds the game and its random
 * generator, with no pointers in it, for uncheese to save and load. Call it for each such part. */
void uncheese_snapshot(uncheese *u, void *memory, size_t size);

/* The request. Its strings last until the next one. */
int uncheese_is_reset(const uncheese *u);
int uncheese_seed(const uncheese *u);
const char *uncheese_action(const uncheese *u);
int uncheese_action_index(const uncheese *u); /* in `actions`, or -1 */
int uncheese_pressed(const uncheese *u, const char *button); /* alone, or as in "LEFT+JUMP" */

/* A value of a reset's setup or a step's arguments. `path` may be nested, as in "enemy.at.0". */
double uncheese_number(const uncheese *u, const char *path, double fallback);
int uncheese_bool(const uncheese *u, const char *path, int fallback);
const char *uncheese_string(const uncheese *u, const char *path, const char *fallback);

/* The state. Inside an array, `name` is NULL. Strings are UTF-8. */
void uncheese_put_number(uncheese *u, const char *name, double value);
void uncheese_put_bool(uncheese *u, const char *name, int value);
void uncheese_put_string(uncheese *u, const char *name, const char *value);
void uncheese_begin_object(uncheese *u, const char *name);
void uncheese_begin_array(uncheese *u, const char *name);
void uncheese_end(uncheese *u);

/* The rest of a reply, all optional. */
void uncheese_legal(uncheese *u, const char *action); /* once for each; else all are legal */
void uncheese_done(uncheese *u);
void uncheese_invalid(uncheese *u, const char *why); /* to a reset: there is no such start */
void uncheese_error(uncheese *u, const char *what);     /* the run ends as a crash */
void uncheese_log_error(uncheese *u, const char *what); /* the run goes on */

#ifdef __cplusplus
}
#endif
#endif /* UNCHEESE_H */

#if defined(UNCHEESE_IMPLEMENTATION) && !defined(UNCHEESE_IMPLEMENTED)
#define UNCHEESE_IMPLEMENTED

#include <float.h>
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The socket ---- */

#ifdef UNCHEESE_DISABLE
typedef int uc_socket;
#define uc_getenv(name) ((const char *)NULL)
#define uc_open(socket, port) 0
#define uc_send(socket, bytes, size) 0
#define uc_recv(socket, bytes, size) 0
#define uc_shut(socket) ((void)0)
#define uc_interrupted() 0
#else
#define uc_getenv getenv

#ifdef _WIN32
#include <winsock2.h> /* before windows.h, unless WIN32_LEAN_AND_MEAN is defined */
#ifdef _MSC_VER
#pragma comment(lib, "ws2_32.lib")
#pragma warning(disable : 4996) /* getenv */
#endif
typedef SOCKET uc_socket;
#define uc_shut closesocket
#define uc_interrupted() 0
#else
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>
typedef int uc_socket;
#define uc_shut close
#define uc_interrupted() (errno == EINTR)
#endif

#ifdef MSG_NOSIGNAL
#define uc_send(socket, bytes, size) ((long)send(socket, bytes, size, MSG_NOSIGNAL))
#else
#define uc_send(socket, bytes, size) ((long)send(socket, bytes, (int)(size), 0))
#endif
#define uc_recv(socket, bytes, size) ((long)recv(socket, bytes, size, 0))

static int uc_open(uc_socket *opened, const char *port) {
    struct sockaddr_in address;
    int on = 1;
#ifdef _WIN32
    WSADATA winsock;
    if (WSAStartup(MAKEWORD(2, 2), &winsock) != 0) return 0;
#endif
    memset(&address, 0, sizeof address);
    address.sin_family = AF_INET;
    address.sin_port = htons((unsigned short)atoi(port));
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    *opened = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(*opened, IPPROTO_TCP, TCP_NODELAY, (const char *)&on, sizeof on);
#ifdef SO_NOSIGPIPE
    setsockopt(*opened, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
    if (connect(*opened, (struct sockaddr *)&address, sizeof address) == 0) return 1;
    uc_shut(*opened);
    return 0;
}
#endif /* UNCHEESE_DISABLE */

/* ---- Writing JSON ---- */

typedef struct {
    char *bytes;
    size_t size, capacity;
} uc_text;

static void *uc_allocated(void *memory) {
    if (!memory) {
        fputs("uncheese: out of memory\n", stderr);
        abort();
    }
    return memory;
}

static void uc_append(uc_text *text, const char *bytes, size_t size) {
    if (text->size + size >= text->capacity) {
        text->capacity = 2 * (text->size + size) + 64;
        text->bytes = (char *)uc_allocated(realloc(text->bytes, text->capacity));
    }
    memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
    text->bytes[text->size] = '\0';
}

static void uc_write(uc_text *text, const char *json) { uc_append(text, json, strlen(json)); }

static void uc_write_comma(uc_text *text) {
    if (text->size && !strchr("{[", text->bytes[text->size - 1])) uc_write(text, ",");
}

static void uc_write_string(uc_text *text, const char *value) {
    char escape[8];
    uc_write(text, "\"");
    for (; *value; value++) {
        if ((unsigned char)*value < ' ' || *value == '"' || *value == '\\') {
            snprintf(escape, sizeof escape, "\\u%04x", (unsigned char)*value);
            uc_write(text, escape);
        } else {
            uc_append(text, value, 1);
        }
    }
    uc_write(text, "\"");
}

static void uc_write_number(uc_text *text, double value, const char *for_nan) {
    const char *point = localeconv()->decimal_point;
    char digits[48], *fraction;
    uint64_t bits; /* -ffast-math drops isnan and isinf */
    memcpy(&bits, &value, sizeof bits);
    if ((bits >> 52 & 0x7ff) == 0x7ff) {
        if (bits << 12) {
            uc_write(text, for_nan);
            return;
        }
        value = bits >> 63 ? -DBL_MAX : DBL_MAX;
    }
    snprintf(digits, sizeof digits, "%.17g", value);
    if ((fraction = strstr(digits, point)) != NULL) {
        uc_append(text, digits, (size_t)(fraction - digits));
        uc_write(text, ".");
    }
    uc_write(text, fraction ? fraction + strlen(point) : digits);
}

/* ---- Reading JSON, in place. uncheese sends only well-formed lines. ---- */

/* Steps over one value, or one key, and the punctuation after it. */
static const char *uc_skip(const char *at) {
    int depth = 0;
    for (; *at && (depth || !strchr(",:]}", *at)); at++) {
        if (*at == '"') {
            for (at++; *at != '"'; at++) at += *at == '\\';
        }
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    }
    return at + strspn(at, ",: ");
}

static unsigned long uc_hex(const char *at) {
    char digits[5] = {at[0], at[1], at[2], at[3], '\0'};
    return strtoul(digits, NULL, 16);
}

static char *uc_utf8(char *out, unsigned long code) {
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int more = (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return out;
}

static void uc_unescape(const char *at, char *out) {
    static const char names[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    for (at++; *at != '"'; at++) {
        if (*at != '\\') {
            *out++ = *at;
        } else if (*++at != 'u') {
            *out++ = strchr(names, *at) ? meanings[strchr(names, *at) - names] : *at;
        } else {
            unsigned long code = uc_hex(at + 1);
            at += 4;
            if (code >> 10 == 0x36 && at[1] == '\\' && at[2] == 'u') { /* a surrogate pair */
                code = 0x10000 + ((code & 0x3ff) << 10) + (uc_hex(at + 3) & 0x3ff);
                at += 6;
            }
            out = uc_utf8(out, code);
        }
    }
    *out = '\0';
}

typedef struct {
    unsigned char *bytes;
    size_t size;
} uc_part;

struct uncheese {
    uc_socket socket;
    int connected, owes_reply, done, sends_nan;
    const char *const *actions;
    double step_seconds;
    uc_text request, strings; /* each string is unescaped to its own offset in `strings` */
    uc_text state, closers, legal, errors, refusal, line;
    uc_part *parts; /* of a snapshot */
    size_t part_count;
    uc_text last_state; /* which a snapshot holds too, for the reply to its load */
};

static const char *uc_string_at(const uncheese *u, const char *at, const char *fallback) {
    char *out;
    if (!at || *at != '"') return fallback;
    out = u->strings.bytes + (at - u->request.bytes);
    uc_unescape(at, out);
    return out;
}

static double uc_number_at(const char *at, double fallback) {
    char digits[400]; /* the largest double has 309 */
    int whole, fraction;
    if (!at || !strchr("-0123456789", *at)) return fallback;
    whole = (int)strspn(at, "+-0123456789eE");
    if (at[whole] != '.') {
        snprintf(digits, sizeof digits, "%.*s", whole, at);
    } else { /* strtod wants the locale's decimal point */
        fraction = (int)strspn(at + whole + 1, "+-0123456789eE");
        snprintf(digits, sizeof digits, "%.*s%s%.*s", whole, at, localeconv()->decimal_point,
                 fraction, at + whole + 1);
    }
    return strtod(digits, NULL);
}

static const char *uc_child(const uncheese *u, const char *at, const char *name, size_t size) {
    int is_object = *at == '{', index = atoi(name);
    if (!is_object && (*at != '[' || strspn(name, "0123456789") != size)) return NULL;
    for (at += 1 + strspn(at + 1, " "); *at != '}' && *at != ']'; at = uc_skip(at)) {
        if (is_object) {
            const char *key = uc_string_at(u, at, "");
            at = uc_skip(at);
            if (strlen(key) == size && !memcmp(key, name, size)) return at;
        } else if (index-- == 0) {
            return at;
        }
    }
    return NULL;
}

static const char *uc_find(const uncheese *u, const char *at, const char *path) {
    while (at && *path) {
        size_t size = strcspn(path, ".");
        at = uc_child(u, at, path, size);
        path += size + (path[size] == '.');
    }
    return at;
}

static const char *uc_field(const uncheese *u, const char *name) {
    return uc_find(u, u->request.bytes, name);
}

static int uc_op_is(const uncheese *u, const char *op) {
    return !strcmp(uc_string_at(u, uc_field(u, "op"), ""), op);
}

static const char *uc_given(const uncheese *u, const char *path) {
    return uc_find(u, uc_field(u, uncheese_is_reset(u) ? "setup" : "args"), path);
}

/* ---- Coverage ---- */

#ifdef UNCHEESE_COVERAGE
#ifdef __clang__
#define UC_UNPROBED __attribute__((no_sanitize("coverage")))
#else
#define UC_UNPROBED __attribute__((no_sanitize_coverage))
#endif
#define UC_SLOTS 65536 /* for the different blocks of one step */

static uintptr_t uc_slots[UC_SLOTS];
static unsigned short uc_taken[UC_SLOTS];
static unsigned uc_taken_count;

/* The compiler calls this in each block. It keeps the set of its callers in a hash table. */
#ifdef __cplusplus
extern "C"
#endif
UC_UNPROBED __attribute__((noinline)) void __sanitizer_cov_trace_pc(void) {
    uintptr_t caller = (uintptr_t)__builtin_return_address(0);
    unsigned short slot = (unsigned short)((uint32_t)caller * 2654435761u >> 16);
    while (uc_slots[slot] && uc_slots[slot] != caller) slot++;
    if (!uc_slots[slot] && uc_taken_count < UC_SLOTS / 2) {
        uc_slots[slot] = caller;
        uc_taken[__atomic_fetch_add(&uc_taken_count, 1, __ATOMIC_RELAXED)] = slot;
    }
}

/* Names each caller by its distance from the probe, which is the same in every process. */
UC_UNPROBED static void uc_write_what_ran(uc_text *line) {
    static uintptr_t callers[UC_SLOTS];
    unsigned count = 0, at;
    char name[32];
    for (at = __atomic_exchange_n(&uc_taken_count, 0, __ATOMIC_RELAXED); at--;) {
        callers[count++] = uc_slots[uc_taken[at]];
        uc_slots[uc_taken[at]] = 0;
    }
    uc_write(line, ",\"ran\":[");
    while (count--) {
        uintptr_t distance = callers[count] - (uintptr_t)__sanitizer_cov_trace_pc;
        snprintf(name, sizeof name, "\"%ld\"", (long)(intptr_t)distance);
        uc_write_comma(line);
        uc_write(line, name);
    }
    uc_write(line, "]");
}
#define UC_CODE ",\"code\":\"probes\""
#else
#define uc_write_what_ran(line) ((void)0)
#define UC_CODE ""
#endif /* UNCHEESE_COVERAGE */

/* ---- The conversation ---- */

static void uc_send_line(uncheese *u) {
    size_t sent = 0;
    uc_write(&u->line, "}\n");
    while (u->connected && sent < u->line.size) {
        long count = uc_send(u->socket, u->line.bytes + sent, u->line.size - sent);
        if (count > 0) sent += (size_t)count;
        else if (!uc_interrupted()) break;
    }
    u->line.size = 0;
}

/* uncheese sends nothing more until it has a reply, so a line never runs into the next. */
static int uc_receive_line(uncheese *u) {
    char chunk[4096];
    u->request.size = u->strings.size = 0;
    while (!u->request.size || u->request.bytes[u->request.size - 1] != '\n') {
        long count = u->connected ? uc_recv(u->socket, chunk, sizeof chunk) : 0;
        if (count > 0) uc_append(&u->request, chunk, (size_t)count);
        else if (count == 0 || !uc_interrupted()) return 0;
    }
    uc_append(&u->strings, u->request.bytes, u->request.size);
    return 1;
}

static void uc_send_hello(uncheese *u) {
    const char *const *action;
    const char *wants_nan = uc_field(u, "nan");
    u->sends_nan = wants_nan && *wants_nan == 't';
    uc_write(&u->line, "{\"protocol\":1" UC_CODE);
    if (u->actions) {
        uc_write(&u->line, ",\"actions\":[");
        for (action = u->actions; *action; action++) {
            uc_write_comma(&u->line);
            uc_write_string(&u->line, *action);
        }
        uc_write(&u->line, "]");
    }
    if (u->step_seconds > 0) {
        uc_write(&u->line, ",\"step_seconds\":");
        uc_write_number(&u->line, u->step_seconds, "null");
    }
    if (u->part_count) uc_write(&u->line, ",\"snapshots\":true");
    uc_send_line(u);
}

static void uc_send_snapshot(uncheese *u) {
    size_t part, at;
    uc_write(&u->line, "{\"snapshot\":{\"memory\":\"");
    for (part = 0; part < u->part_count; part++) {
        for (at = 0; at < u->parts[part].size; at++) {
            uc_append(&u->line, &"0123456789abcdef"[u->parts[part].bytes[at] >> 4], 1);
            uc_append(&u->line, &"0123456789abcdef"[u->parts[part].bytes[at] & 15], 1);
        }
    }
    uc_write(&u->line, "\",\"state\":");
    uc_write_string(&u->line, u->last_state.size ? u->last_state.bytes : "");
    uc_write(&u->line, "}");
    uc_send_line(u);
}

static int uc_nibble(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

static void uc_load_snapshot(uncheese *u) {
    const char *hex = uc_string_at(u, uc_field(u, "snapshot.memory"), "");
    size_t part, at;
    for (part = 0; part < u->part_count; part++) {
        for (at = 0; at < u->parts[part].size && hex[0] && hex[1]; at++, hex += 2) {
            u->parts[part].bytes[at] = (unsigned char)(uc_nibble(hex[0]) << 4 | uc_nibble(hex[1]));
        }
    }
    u->last_state.size = 0;
    uc_write(&u->last_state, uc_string_at(u, uc_field(u, "snapshot.state"), ""));
    uc_write(&u->line, "{\"state\":{");
    uc_write(&u->line, u->last_state.bytes);
    uc_write(&u->line, "}");
    uc_send_line(u);
}

static void uc_send_reply(uncheese *u) {
    if (u->refusal.size) {
        uc_write(&u->line, u->refusal.bytes);
    } else {
        while (u->closers.size) uncheese_end(u);
        uc_write(&u->line, u->done ? "{\"done\":true,\"state\":{" : "{\"state\":{");
        u->last_state.size = 0;
        uc_write(&u->last_state, u->state.size ? u->state.bytes : "");
        uc_write(&u->line, u->last_state.bytes);
        uc_write(&u->line, "}");
        if (u->legal.size) {
            uc_write(&u->line, ",\"legal\":[");
            uc_write(&u->line, u->legal.bytes);
            uc_write(&u->line, "]");
        }
        if (u->errors.size) {
            uc_write(&u->line, ",\"errors\":[");
            uc_write(&u->line, u->errors.bytes);
            uc_write(&u->line, "]");
        }
        uc_write_what_ran(&u->line);
    }
    uc_send_line(u);
    u->state.size = u->closers.size = u->legal.size = u->errors.size = u->refusal.size = 0;
    u->done = 0;
}

uncheese *uncheese_connect(const char *const *actions, double step_seconds) {
    const char *port = uc_getenv("UNCHEESE_PORT"), *token = uc_getenv("UNCHEESE_TOKEN");
    uncheese *u;
    if (!port || !*port || !token || !*token) return NULL;
    u = (uncheese *)uc_allocated(calloc(1, sizeof *u));
    u->actions = actions;
    u->step_seconds = step_seconds;
    u->connected = uc_open(&u->socket, port);
    if (!u->connected) fprintf(stderr, "uncheese: nothing listens on port %s\n", port);
    uc_write(&u->line, "{\"token\":");
    uc_write_string(&u->line, token);
    uc_send_line(u);
    return u;
}

int uncheese_next(uncheese *u) {
    if (!u) return 0;
    if (u->owes_reply) uc_send_reply(u);
    while ((u->owes_reply = uc_receive_line(u)) != 0) {
        if (uc_op_is(u, "hello")) uc_send_hello(u);
        else if (uc_op_is(u, "save")) uc_send_snapshot(u);
        else if (uc_op_is(u, "load")) uc_load_snapshot(u);
        else break;
    }
    return u->owes_reply;
}

void uncheese_snapshot(uncheese *u, void *memory, size_t size) {
    if (!u) return;
    u->parts = (uc_part *)uc_allocated(realloc(u->parts, (u->part_count + 1) * sizeof *u->parts));
    u->parts[u->part_count].bytes = (unsigned char *)memory;
    u->parts[u->part_count++].size = size;
}

void uncheese_close(uncheese *u) {
    if (!u) return;
    if (u->connected) uc_shut(u->socket);
    free(u->request.bytes);
    free(u->strings.bytes);
    free(u->state.bytes);
    free(u->closers.bytes);
    free(u->legal.bytes);
    free(u->errors.bytes);
    free(u->refusal.bytes);
    free(u->line.bytes);
    free(u->parts);
    free(u->last_state.bytes);
    free(u);
}

int uncheese_is_reset(const uncheese *u) { return uc_op_is(u, "reset"); }

int uncheese_seed(const uncheese *u) { return (int)uc_number_at(uc_field(u, "seed"), 0); }

const char *uncheese_action(const uncheese *u) {
    return uc_string_at(u, uc_field(u, "action"), "");
}

int uncheese_action_index(const uncheese *u) {
    const char *action = uncheese_action(u);
    int index;
    for (index = 0; u->actions && u->actions[index]; index++) {
        if (!strcmp(u->actions[index], action)) return index;
    }
    return -1;
}

int uncheese_pressed(const uncheese *u, const char *button) {
    const char *at = uncheese_action(u);
    while (*at) {
        size_t size = strcspn(at, "+");
        if (size == strlen(button) && !memcmp(at, button, size)) return 1;
        at += size + (at[size] == '+');
    }
    return 0;
}

double uncheese_number(const uncheese *u, const char *path, double fallback) {
    return uc_number_at(uc_given(u, path), fallback);
}

int uncheese_bool(const uncheese *u, const char *path, int fallback) {
    const char *at = uc_given(u, path);
    return at && strchr("tf", *at) ? *at == 't' : fallback;
}

const char *uncheese_string(const uncheese *u, const char *path, const char *fallback) {
    return uc_string_at(u, uc_given(u, path), fallback);
}

static uc_text *uc_member(uncheese *u, const char *name) {
    uc_write_comma(&u->state);
    if (!u->closers.size || u->closers.bytes[u->closers.size - 1] == '}') {
        uc_write_string(&u->state, name ? name : "");
        uc_write(&u->state, ":");
    }
    return &u->state;
}

void uncheese_put_number(uncheese *u, const char *name, double value) {
    uc_write_number(uc_member(u, name), value, u->sends_nan ? "NaN" : "null");
}

void uncheese_put_bool(uncheese *u, const char *name, int value) {
    uc_write(uc_member(u, name), value ? "true" : "false");
}

void uncheese_put_string(uncheese *u, const char *name, const char *value) {
    if (value) uc_write_string(uc_member(u, name), value);
    else uc_write(uc_member(u, name), "null");
}

void uncheese_begin_object(uncheese *u, const char *name) {
    uc_write(uc_member(u, name), "{");
    uc_write(&u->closers, "}");
}

void uncheese_begin_array(uncheese *u, const char *name) {
    uc_write(uc_member(u, name), "[");
    uc_write(&u->closers, "]");
}

void uncheese_end(uncheese *u) {
    if (u->closers.size) uc_append(&u->state, &u->closers.bytes[--u->closers.size], 1);
}

void uncheese_legal(uncheese *u, const char *action) {
    uc_write_comma(&u->legal);
    uc_write_string(&u->legal, action);
}

void uncheese_done(uncheese *u) { u->done = 1; }

static void uc_refuse(uncheese *u, const char *opening, const char *reason) {
    u->refusal.size = 0;
    uc_write(&u->refusal, opening);
    uc_write_string(&u->refusal, reason);
}

void uncheese_invalid(uncheese *u, const char *why) { uc_refuse(u, "{\"invalid\":", why); }

void uncheese_error(uncheese *u, const char *what) { uc_refuse(u, "{\"error\":", what); }

void uncheese_log_error(uncheese *u, const char *what) {
    uc_write_comma(&u->errors);
    uc_write_string(&u->errors, what);
}

#endif /* UNCHEESE_IMPLEMENTATION */
