/* What a language's code calls in order to control its run: steps, output, blocks and `repeat`. */
#pragma once
#include "blocks.h"
#include "callbacks.h"
#include "copying.h"
#include "generators.h"
#include "leaks.h"
#include "saving.h"
#include "sorting.h"
#include "trace.h"

enum { FLUSH_BYTES = 64 << 10, FEWEST_REPEATS_TO_SKIP = 16, MINOR_STEPS_IN_A_STEP = 10000 };

/* Each language defines these. */
GENERATED Int machine_size(void);
GENERATED int is_changing(int query);
GENERATED void load_params(Machine *m);
GENERATED void run_top_level(Machine *m);
GENERATED void make_state(Machine *m);
GENERATED void settle(Machine *m); /* Takes `m->raised`, which nothing has caught. It comes back if that was a halt. */
GENERATED void release_variables(Machine *m);
GENERATED void parse_program(Machine *m);
GENERATED void prepare_program(Machine *m);
GENERATED void run_program(Machine *m);
GENERATED void run_node(Machine *m, uint32_t node);
GENERATED Seen start_value(Machine *m);
GENERATED void give_state(Machine *m);
GENERATED void give_for_classes(Machine *m);
GENERATED void fingerprint_variables(Machine *m);
GENERATED void give_query(Machine *m, Int number);

ROUTINE double seconds(void) {
#ifdef _WIN32 /* Where `clock` gives the time that has passed. */
    return (double)clock() / CLOCKS_PER_SEC;
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
#endif
}

/* steering.h has these. */
RARE void check_syntax(Machine *m);
RARE void attend(Machine *m, Int steps);
RARE void attend_on(Machine *m, Int lines);
GENERATED void begin(Machine *m);
GENERATED SHARED void execute(Machine *m);

INLINE void require_syntax(Machine *m) {
    if (UNLIKELY(m->is_speculating)) check_syntax(m);
}

INLINE Int next_reading(Machine *m) { return require_syntax(m), ++m->run.readings; }

INLINE void step(Machine *m) {
    IF_CHECKED(wipe_stack());
    if (UNLIKELY(m->attention)) attend(m, 1);
}

/* The same, where the lines that a failure would show have not been set. */
#define STEP_ON(lines) \
    do { \
        IF_CHECKED(wipe_stack()); \
        if (UNLIKELY(m->attention)) attend_on(m, lines); \
    } while (0)

/* An iteration in a backend, or of a loop that stands for a built-in. */
INLINE void minor_step(Machine *m) {
    if (UNLIKELY(m->attention)) attend(m, ++m->minor_steps % MINOR_STEPS_IN_A_STEP == 0);
}

INLINE void descend(Machine *m) {
    if (UNLIKELY(++m->depth > m->depth_limit)) over_limit(m, "depth");
    check_stack(m);
}

/* Of a function that may recurse. Its call is a step if it is under way already. */
INLINE void enter_function(Machine *m, Int number) {
    if (UNLIKELY(m->attention)) attend(m, m->steps_left >= 0 && m->under_way[number % COUNTED_FUNCTIONS]++);
    if (UNLIKELY(m->depth++ > m->depth_limit)) over_limit(m, "depth");
}

INLINE void leave_function(Machine *m, Int number) {
    if (UNLIKELY(m->steps_left >= 0)) m->under_way[number % COUNTED_FUNCTIONS]--;
    m->depth--;
}

ROUTINE void run_emit(Machine *m, Str text) {
    View v = view(&text);
    m->run.emitted += v.size;
    if (m->run.output) str_append(m, &m->run.output, text);
    if (m->run.is_quiet) return;
    require_syntax(m), announce_part(m);
    memcpy(extend(m, &m->unwritten, v.size), v.bytes, v.size);
    if (m->unwritten.size > FLUSH_BYTES) flush(m);
}

/* The top level and each result print once, whoever causes them to run. See `Output` in job/job.py. */
ROUTINE void enter_part(Machine *m, Str name) {
    if (m->run.is_quiet || m->write) return;
    flush(m), announce_part(m), m->unannounced = name;
    if (m->python_host) announce_part(m); /* Python code may print. */
}

ROUTINE void leave_part(Machine *m) {
    if (m->unannounced && !m->run.is_quiet) m->unannounced = 0;
    else if (!m->run.is_quiet && !m->write) flush(m), call_host(m, "leave", NULL, 0);
}

INLINE Str run_output(Machine *m) { return str_retain(m->run.output), m->run.output; }
INLINE Str run_source(Machine *m) { return token_str(m, 0, m->source_size); }
INLINE void run_jump(Machine *m, Int offset) { m->run.next_pc = int_add(m, m->run.pc, offset); }

/* An exception has left an action that the parser called. */
EXIT leave_parser(Machine *m) {
    IF_CHECKED(abandon_stack(m));
    longjmp(*m->halt, 1);
}

/* A special method that the runtime calls is outside any guard, and its exception goes back to one. */
INLINE Guard *begin_hook(Machine *m) {
    Guard *guard = m->guard;
    return m->guard = NULL, guard;
}

INLINE void end_hook(Machine *m, Guard *guard) {
    m->guard = guard;
    if (UNLIKELY(m->raised.tag)) guard ? escape(m) : (m->run.is_quiet = 0, settle(m), unforeseen(m));
}

/* Where a node starts and ends, and its text. */
INLINE const uint32_t *node_span(Machine *m, Int node) { return (uint32_t *)m->spans.bytes + 2 * (node - 1); }

ROUTINE Str node_text(Machine *m, Int node) {
    Int start = node_span(m, node)[0], end = node_span(m, node)[1];
    if (start <= m->text_size && end > m->source_size) end = m->source_size;
    return start < end ? token_str(m, start, end) : EMPTY;
}

/* Evaluate an expression as a block's call: one level deeper, and back at the caller's place afterwards. */
#define AS_BLOCK_CALL(evaluation) \
    do { \
        Int caller = m->at; \
        descend(m); \
        evaluation; \
        m->depth--, m->at = caller; \
    } while (0)

/* For a language in which some action calls a Block and also reads `here`. */
#define KEEPING_NODE(call) \
    do { \
        Int node = m->node; \
        call; \
        m->node = node; \
    } while (0)

typedef struct {
    Int done, size;
    Byte *state;
    Header *objects; /* What the state's Python objects held, if it had any. */
} Mark;

ROUTINE int are_same_objects(Machine *m, Header *a, Header *b) {
    return !a || python_compare(m, (Seen){&type_python, (Word *)&a}, (Seen){&type_python, (Word *)&b}, PYTHON_EQ);
}

/* As the VM's `repeat`: the state is compared with the first one seen and with a recent one, and looking may take
 * half of the run's time. Gives the period found, or 0. */
ROUTINE Int look_for_cycle(Machine *m, Mark marks[2], Int done, const Type *type, const Word *body) {
    m->is_comparing = 1;
    begin_fingerprint(m);
    fingerprint_variables(m), fingerprint(m, type, body);
    m->is_comparing = 0;
    put(m, &m->run.readings, sizeof(Int));
    put(m, &m->run.emitted, sizeof(Int));
    put(m, &m->run.next_pc, sizeof(Int));
    put(m, &m->texts.collections, sizeof(Int)); /* After one, the same number may be another Block. */
    Header *objects = python_fingerprint(m);
    Int period = 0;
    for (Mark *each = marks; each < marks + 2 && !period; each++)
        if (each->size == m->message.size && !memcmp(each->state, m->message.bytes, m->message.size))
            period = are_same_objects(m, objects, each->objects) ? done - each->done : 0;
    Mark *mark = marks[0].state ? &marks[1] : &marks[0];
    if (done / 2 >= (mark->state ? mark : marks)->done && m->message.size < (m->memory_limit - m->memory_used) / 4) {
        Header *older = mark->objects;
        deallocate(m, mark->state, mark->size);
        *mark = (Mark){done, m->message.size, memcpy(allocate(m, m->message.size), m->message.bytes, m->message.size),
                       objects};
        objects = older;
    }
    if (objects) release(m, objects);
    return period;
}

typedef struct {
    Int done, times, gap, is_looking;
    double since; /* When it began, or last looked at the state. */
    Mark marks[2];
} Repetition;

ROUTINE Repetition start_repeat(Machine *m, Int times) {
    Int is_looking = times >= FEWEST_REPEATS_TO_SKIP && !m->has_effects;
    return (Repetition){0, times, 1, is_looking, .since = is_looking ? seconds() : 0};
}

/* The same budget as in `vm/repetition.py`. */
ROUTINE int has_looked_enough(Machine *m, const Repetition *r, double now) {
    return m->steps_left < 0 && m->look_seconds > (now - m->began) / 2 && m->latest_look_seconds > now - r->since;
}

/* How many rounds to run before asking again, or 0 at the end. What a function holds is part of the state. */
ROUTINE Int next_rounds(Machine *m, Repetition *r, const Type *type, const Word *body) {
    double now = r->is_looking ? seconds() : 0;
    if (r->is_looking && has_looked_enough(m, r, now)) {
        r->gap *= r->gap < INT32_MAX ? 2 : 1;
    } else if (r->is_looking && r->done < r->times) {
        r->gap -= r->gap / 2;
        Int period = look_for_cycle(m, r->marks, r->done, type, body);
        if (period) r->times = r->done + int_modulo(m, int_subtract(m, r->times, r->done), period), r->is_looking = 0;
        r->since = seconds();
        m->latest_look_seconds = r->since - now;
        m->look_seconds += m->latest_look_seconds;
    }
    Int most = r->is_looking ? r->gap : INT32_MAX;
    Int rounds = r->done >= r->times ? 0 : r->times - r->done < most ? r->times - r->done : most;
    return r->done += rounds, rounds;
}

ROUTINE void end_repeat(Machine *m, Repetition *r) {
    for (Mark *each = r->marks; each < r->marks + 2; each++) {
        deallocate(m, each->state, each->size);
        if (each->objects) release(m, each->objects);
    }
}

ROUTINE void run_repeat(Machine *m, Int body, Int times) {
    Repetition repetition = start_repeat(m, times);
    for (Int rounds; !m->raised.tag && (rounds = next_rounds(m, &repetition, &type_int, (Word *)&(Int){0}));) {
        while (rounds-- && !m->raised.tag) {
            step(m);
            KEEPING_NODE(AS_BLOCK_CALL(CALL_BLOCK(0, run_node, body)));
        }
    }
    KEEP_TEXT(body);
    end_repeat(m, &repetition);
}

/* For the library, which repeats a function. It holds the address as an int. */
ROUTINE Int new_repetition(Machine *m, Int times) {
    Repetition *made = allocate(m, sizeof *made);
    return *made = start_repeat(m, times), (Int)made;
}

ROUTINE Int rounds_of_function(Machine *m, Int repetition, const Type *type, const Word *body) {
    return next_rounds(m, (Repetition *)repetition, type, body);
}

ROUTINE void free_repetition(Machine *m, Int repetition) {
    end_repeat(m, (Repetition *)repetition), deallocate(m, (void *)repetition, sizeof(Repetition));
}

ROUTINE void require_result(Machine *m, const char *complaint) {
    if (m->run.is_running) m->is_own_message = 1, fail(m, complaint);
}

/* Where the language's own code may end it early, every global is tested before it is read. A library is not foreseen.
 */
ROUTINE void require_whole_run(Machine *m) {
    if (m->run.cut_short_by == TAG_PYTHON) fail(m, "a library has ended the run before its state was made");
}

/* A param that is given by reference. */
ROUTINE void load_object(Machine *m, Int number, UNUSED const Type *type, Word *to) {
    hold_gil(m);
    Value value = from_python(m, shared(m, m->params[number]));
    to[0] = value.tag, to[1] = value.word;
}

ROUTINE void give_only(Machine *m, const Type *type, const Word *value) {
    m->message.size = 0, give(m, EMPTY, type, value);
}
