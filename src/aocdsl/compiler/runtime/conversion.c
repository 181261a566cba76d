#include "conversion.h"
#include "host.h"

enum { SHORTEST_REUSED = 16, DEEPEST_FILLED = 200, OBJECTS_BETWEEN_SIGNALS = 4096 };
enum { LEAST_STACK_BYTES = 400 << 10, MOST_COPIED_AGAIN = 4 };

/* The walk. Each function gives a new reference or NULL, or else whether it has succeeded. */

typedef struct {
    Machine *m;
    enum Purpose purpose;
    PyObject *rebuilder;
    PyObject *made;     /* A dict, by address: what may be met again, and the rebuilder's recipe for each class. */
    PyObject *unfilled; /* A list of the addresses of what was too deep to fill. Both are NULL until needed. */
    Int depth, count;
    int is_in_shared; /* Whether something that may be met again is waiting for its parts, and so is not in `made`. */
    uintptr_t stack_floor;
} Walk;

/* The items of a recipe. */
enum { MAKE, ARGUMENTS, ATTRIBUTES, CONTENTS };

ROUTINE PyObject *compound(Walk *walk, const Type *type, const Word *fields, Header *object);
ROUTINE int fill_since(Walk *walk, Int mark);
ROUTINE PyObject *whole_list(Walk *walk, const Type *type, const List *list);

ROUTINE Int unfilled_count(Walk *walk) { return walk->unfilled ? walk->m->python->api.PyList_Size(walk->unfilled) : 0; }

ROUTINE PyObject *recalled(Walk *walk, const void *address) {
    Machine *m = walk->m;
    PyObject *key = walk->made ? PY.PyLong_FromLongLong((uintptr_t)address) : NULL;
    PyObject *made = key ? PY.PyDict_GetItem(walk->made, key) : NULL;
    return PY.Py_DecRef(key), made ? shared(m, made) : NULL;
}

/* Take over `made`, and give what stands for the address. A tuple in a cycle is made twice, and the first is kept. */
ROUTINE PyObject *noted(Walk *walk, const void *address, PyObject *made) {
    Machine *m = walk->m;
    if (!made) return NULL;
    if (!walk->made) walk->made = PY.PyDict_New();
    PyObject *key = walk->made ? PY.PyLong_FromLongLong((uintptr_t)address) : NULL;
    PyObject *kept = key ? PY.PyDict_SetDefault(walk->made, key, made) : NULL;
    return PY.Py_IncRef(kept), PY.Py_DecRef(key), PY.Py_DecRef(made), kept;
}

/* Call a method of the rebuilder. */
#define REBUILT(method, ...) \
    (walk->rebuilder == PY.none ? NULL : PY.PyObject_CallMethod(walk->rebuilder, method, __VA_ARGS__))

ROUTINE PyObject *by_hook(Machine *m, const Type *type, const Word *value) {
    Wrapper *wrapper = POINTER(type->python(m, value, NULL));
    hold_gil(m);
    PyObject *object = shared(m, wrapper->object);
    return release(m, wrapper), object;
}

/* A class, or a function that holds nothing. */
ROUTINE PyObject *constant(Walk *walk, Int tag) {
    Machine *m = walk->m;
    if (walk->purpose != AS_OPERAND) return REBUILT("constant", "L", (long long)tag - FIRST_OTHER_TAG);
    Buffer *known = &m->python->constants;
    Int offset = tag * sizeof(PyObject *), missing = offset + sizeof(PyObject *) - known->size;
    if (missing > 0) memset(extend(m, known, missing), 0, missing);
    if (!eight_bytes(known->bytes + offset)) {
        PyObject *object = by_hook(m, m->constants, (Word[]){tag, tag});
        memcpy(known->bytes + offset, &object, sizeof object);
    }
    return shared(m, POINTER(eight_bytes(known->bytes + offset)));
}

ROUTINE PyObject *string(Walk *walk, Str text) {
    Machine *m = walk->m;
    Int size = is_counted(text) ? text_of(text)->size : 0;
    if (size >= SHORTEST_SHARED && walk->depth && text_of(text)->references > 1) {
        PyObject *made = recalled(walk, text_of(text));
        return made ? made : noted(walk, text_of(text), decoded(m, text));
    }
    if (size && walk->purpose != AS_OPERAND) return decoded(m, text);
    return str_to_python(m, text);
}

ROUTINE PyObject *python_object(Walk *walk, PyObject *object) {
    Machine *m = walk->m;
    int is_copied = walk->purpose == AS_RESULT && python_class(m, object) != PY.str_type;
    return is_copied ? REBUILT("copy", "(O)", object) : shared(m, object);
}

ROUTINE PyObject *walked(Walk *walk, const Type *type, const Word *value) {
    Machine *m = walk->m;
    Seen bare = seen(type, value);
    Word word = *bare.at;
    switch (bare.type->form) {
    case INT: return int_to_python(m, word);
    case STR: return string(walk, word);
    case FLOAT: return PY.PyFloat_FromDouble(unnumbered(float_in(bare.at)));
    case BOOL: return shared(m, word ? PY.yes : PY.no);
    case NOTHING: return word <= TAG_NONE ? shared(m, PY.none) : constant(walk, word);
    case BLOCK:
        return walk->purpose == AS_OPERAND ? compound(walk, bare.type, bare.at, NULL)
                                           : REBUILT("block", "L", (long long)word);
    case RECORD: return compound(walk, bare.type, bare.at, type->form == TAGGED ? POINTER(value[1]) : NULL);
    default:
        if (bare.type->traits & IS_PYTHON) return python_object(walk, object_in(bare));
        return compound(walk, ((Header *)POINTER(word))->type, FIELDS(POINTER(word)), POINTER(word));
    }
}

INLINE PyObject *item_of(Walk *walk, const Type *type, const Word *value) {
    PyObject *scalar =
        walk->purpose == AS_OPERAND || type->form == FLOAT ? scalar_to_python(walk->m, type, value) : NULL;
    return scalar ? scalar : walked(walk, type, value);
}

/* Add a value to a list or a set. */
INLINE int added(Walk *walk, int (*add)(PyObject *, PyObject *), PyObject *to, const Type *type, const Word *value) {
    PyObject *item = item_of(walk, type, value);
    if (!item) return 0;
    int status = add(to, item);
    return let_go(walk->m, item), !status;
}

/* Take over a result that is needed only for its effect. */
ROUTINE int succeeded(Machine *m, PyObject *result) { return PY.Py_DecRef(result), result != NULL; }

ROUTINE PyObject *dropped_unless(Machine *m, int is_whole, PyObject *made) {
    return is_whole ? made : (PY.Py_DecRef(made), NULL);
}

/* Containers */

ROUTINE PyObject *tuple(Walk *walk, const Type *type, const Word *fields, const List *list) {
    Machine *m = walk->m;
    Int count = type->form == LIST ? list->length : type->count;
    PyObject *made = PY.PyTuple_New(count);
    if (type->form == LIST) fields = list->items;
    for (Int i = 0; made && i < count; i++) {
        const Type *part = type->parts[type->form == LIST ? 0 : i];
        PyObject *item = item_of(walk, part, fields);
        if (UNLIKELY(!item)) return PY.Py_DecRef(made), NULL;
        tuple_items(m, made)[i] = item, fields += part->words;
    }
    return made;
}

/* Whether hashing a key in Python may read an instance's fields. */
ROUTINE int may_hold_instance(Seen key, int depth) {
    if (key.type->form < RECORD || key.type->form == SET || key.type->traits & (IS_PYTHON | IS_COMPLEX)) return 0;
    if (key.type->form == OBJECT || !(key.type->traits & IS_FROZEN) || key.type->name || !depth) return 1;
    Seen item;
    for (Int i = 0, cursor = 0; next_item(key, i, &cursor, &item); i++)
        if (may_hold_instance(item, depth - 1)) return 1;
    return 0;
}

/* Whether the rebuilder must fill a container: the keys may not have all their fields before the walk ends. */
ROUTINE int is_filled_last(Walk *walk, const Type *type, Header *table) {
    Machine *m = walk->m;
    if (walk->purpose == AS_OPERAND || (type->form != DICT && type->form != SET) || KEY->form < TAGGED) return 0;
    if (type->form == DICT) {
        EACH_ENTRY((Dict *)table, entry)
            if (may_hold_instance(seen(KEY, entry + 1), 8)) return 1;
    } else {
        EACH_MEMBER((Set *)table, entry)
            if (may_hold_instance(seen(KEY, entry + 1), 8)) return 1;
    }
    return 0;
}

ROUTINE int add_members(Walk *walk, int (*add)(PyObject *, PyObject *), PyObject *to, const Type *type, Set *set) {
    Machine *m = walk->m;
    EACH_MEMBER(set, entry)
        if (!added(walk, add, to, KEY, entry + 1)) return 0;
    return 1;
}

/* A list of a set's members, or of a dict's keys and values in turn. */
ROUTINE PyObject *listed(Walk *walk, const Type *type, Header *table) {
    Machine *m = walk->m;
    PyObject *items = PY.PyList_New(0);
    if (!items) return NULL;
    if (type->form == SET)
        return dropped_unless(m, add_members(walk, PY.PyList_Append, items, type, (Set *)table), items);
    EACH_ENTRY((Dict *)table, entry)
        if (!added(walk, PY.PyList_Append, items, KEY, entry + 1) ||
            !added(walk, PY.PyList_Append, items, VALUE, VALUE_IN(entry)))
            return PY.Py_DecRef(items), NULL;
    return items;
}

ROUTINE int fill_dict(Walk *walk, PyObject *made, const Type *type, const Dict *dict) {
    Machine *m = walk->m;
    EACH_ENTRY(dict, entry) {
        PyObject *key = item_of(walk, KEY, entry + 1), *value = key ? item_of(walk, VALUE, VALUE_IN(entry)) : NULL;
        if (!value) return PY.Py_DecRef(key), 0;
        int status = PY.PyDict_SetItem(made, key, value);
        let_go(m, key), let_go(m, value);
        if (status) return 0;
    }
    return 1;
}

/* A frozenset, or a set that is to be shown. */
ROUTINE PyObject *whole_set(Walk *walk, const Type *type, Header *set) {
    Machine *m = walk->m;
    if (walk->purpose != AS_TEXT && !is_filled_last(walk, type, set)) {
        PyObject *made = PY.PyFrozenSet_New(NULL);
        return dropped_unless(m, made && add_members(walk, PY.PySet_Add, made, type, (Set *)set), made);
    }
    Int mark = unfilled_count(walk);
    PyObject *members = listed(walk, type, set);
    int is_whole = members && fill_since(walk, mark), is_frozen = type->traits & IS_FROZEN;
    PyObject *made = is_whole ? REBUILT("whole_set", "Oii", members, is_frozen, walk->purpose == AS_TEXT) : NULL;
    return PY.Py_DecRef(members), made;
}

/* Instances. A class's recipe says, by their numbers, what becomes of its fields. */

ROUTINE PyObject *recipe_for(Walk *walk, const Type *type) {
    Machine *m = walk->m;
    PyObject *recipe = recalled(walk, type);
    if (!recipe) recipe = noted(walk, type, REBUILT("recipe", "zi", type->name, type->traits & IS_FROZEN));
    return PY.Py_DecRef(recipe), recipe; /* The walk keeps it. */
}

/* The field with some number, whose type is NULL if it is unset. */
ROUTINE Seen field(Machine *m, const Type *type, const Word *fields, PyObject *number) {
    Int index = PY.PyLong_AsLongLongAndOverflow(number, &(int){0});
    for (Int i = 0; i < index; i++) fields += type->parts[i]->words;
    return (Seen){is_unset(type->parts[index], fields) ? NULL : type->parts[index], fields};
}

ROUTINE PyObject *chosen_fields(Walk *walk, const Type *type, const Word *fields, PyObject *numbers) {
    Machine *m = walk->m;
    Int count = PY.PyTuple_Size(numbers);
    PyObject *made = PY.PyTuple_New(count);
    for (Int i = 0; made && i < count; i++) {
        Seen each = field(m, type, fields, PY.PyTuple_GetItem(numbers, i));
        PyObject *item = each.type ? walked(walk, each.type, each.at) : shared(m, PY.none);
        made = dropped_unless(m, item && !PY.PyTuple_SetItem(made, i, item), made);
    }
    return made;
}

ROUTINE PyObject *new_instance(Walk *walk, const Type *type, const Word *fields) {
    Machine *m = walk->m;
    Int mark = unfilled_count(walk);
    PyObject *recipe = recipe_for(walk, type);
    PyObject *arguments = recipe ? chosen_fields(walk, type, fields, PY.PyTuple_GetItem(recipe, ARGUMENTS)) : NULL;
    int is_whole = arguments && fill_since(walk, mark);
    PyObject *made = is_whole ? PY.PyObject_Call(PY.PyTuple_GetItem(recipe, MAKE), arguments, NULL) : NULL;
    return PY.Py_DecRef(arguments), made;
}

ROUTINE int fill_instance(Walk *walk, PyObject *made, const Type *type, const Word *fields) {
    Machine *m = walk->m;
    PyObject *recipe = recipe_for(walk, type), *name, *number;
    if (!recipe) return 0;
    for (Int cursor = 0; PY.PyDict_Next(PY.PyTuple_GetItem(recipe, ATTRIBUTES), &cursor, &name, &number);) {
        Seen each = field(m, type, fields, number);
        if (!each.type) continue;
        PyObject *value = walked(walk, each.type, each.at);
        int is_set = value && !PY.PyObject_GenericSetAttr(made, name, value);
        if (PY.Py_DecRef(value), !is_set) return 0;
    }
    PyObject *numbers = PY.PyTuple_GetItem(recipe, CONTENTS);
    if (!PY.PyTuple_Size(numbers)) return 1;
    PyObject *contents = chosen_fields(walk, type, fields, numbers);
    return contents && succeeded(m, REBUILT("fill_last", "ON", made, contents));
}

/* What can change is made empty and then filled, since it may be part of a cycle. */

ROUTINE int fill(Walk *walk, PyObject *made, const Type *type, const Word *fields, Header *object) {
    Machine *m = walk->m;
    if (type->form == DICT) return fill_dict(walk, made, type, (Dict *)object);
    if (type->form == SET) return add_members(walk, PY.PySet_Add, made, type, (Set *)object);
    if (type->form != LIST) return fill_instance(walk, made, type, fields);
    for (Int i = 0; i < ((List *)object)->length; i++)
        if (!added(walk, PY.PyList_Append, made, ITEM, AT((List *)object, i))) return 0;
    return 1;
}

ROUTINE int fill_since(Walk *walk, Int mark) {
    Machine *m = walk->m;
    for (Int count; (count = unfilled_count(walk)) > mark;) {
        Header *object =
            POINTER(PY.PyLong_AsLongLongAndOverflow(PY.PyList_GetItem(walk->unfilled, count - 1), &(int){0}));
        PyObject *made = PY.PyList_SetSlice(walk->unfilled, count - 1, count, NULL) ? NULL : recalled(walk, object);
        int is_filled = made && fill(walk, made, object->type, FIELDS(object), object);
        if (PY.Py_DecRef(made), !is_filled) return 0;
    }
    return 1;
}

ROUTINE PyObject *changeable(Walk *walk, const Type *type, const Word *fields, Header *object) {
    Machine *m = walk->m;
    PyObject *made = type->form == LIST   ? PY.PyList_New(0)
                     : type->form == DICT ? PY.PyDict_New()
                     : type->form == SET  ? PY.PySet_New(NULL)
                                          : new_instance(walk, type, fields);
    int is_deep = object && walk->depth > DEEPEST_FILLED;
    if (is_deep || (object && walk->is_in_shared)) made = noted(walk, object, made);
    walk->is_in_shared = 0;
    if (!made) return NULL;
    if (is_filled_last(walk, type, object)) {
        PyObject *items = walk->rebuilder == PY.none ? NULL : listed(walk, type, object);
        return dropped_unless(m, items && succeeded(m, REBUILT("fill_table", "ON", made, items)), made);
    }
    if (!is_deep) return dropped_unless(m, fill(walk, made, type, fields, object), made);
    if (!walk->unfilled) walk->unfilled = PY.PyList_New(0);
    Word address = (uintptr_t)object;
    return dropped_unless(m, walk->unfilled && added(walk, PY.PyList_Append, walk->unfilled, &type_int, &address),
                          made);
}

/* What is made from its finished parts. */
ROUTINE PyObject *unchanging(Walk *walk, const Type *type, const Word *fields, Header *object) {
    Machine *m = walk->m;
    if (type->form == SET) return whole_set(walk, type, object);
    if (type->traits & IS_COMPLEX) return PY.PyComplex_FromDoubles(float_in(fields), float_in(fields + 1));
    if (type->name && walk->purpose != AS_OPERAND) return new_instance(walk, type, fields);
    return tuple(walk, type, fields, (List *)object);
}

/* An operand of which Python has no plain copy. One of the file's objects gets here only when a container compares it
 * with a Python object, to which it is as any other object is. */
ROUTINE PyObject *crossing(Walk *walk, const Type *type, const Word *fields, Header *object) {
    Machine *m = walk->m;
    PyObject *made;
    if (type->python) NESTED(made = by_hook(m, type, type->form <= RECORD ? fields : &(Word){(uintptr_t)object}));
    else if (type->traits & IS_BOXED) made = walked(walk, type->parts[0], fields);
    else made = PY.PyObject_Vectorcall(PY.object_type, NULL, 0, NULL);
    return made;
}

/* Python only reads an operand's containers, so a small one that is in no cycle need not be known again. */
INLINE int is_quicker_to_copy(const Type *type, Header *container) {
    if (type->traits & IS_TRACKED || type->form == SET) return 0;
    return (type->form == LIST ? ((List *)container)->length : ((Dict *)container)->length) <= MOST_COPIED_AGAIN;
}

/* `object` is NULL for a record that is not on the heap. */
ROUTINE PyObject *compound(Walk *walk, const Type *type, const Word *fields, Header *object) {
    Machine *m = walk->m;
    int is_container = type->form >= LIST && type->form <= SET;
    int is_fixed = type->traits & (IS_FROZEN | IS_COMPLEX) && type->form != OBJECT;
    if (walk->purpose == AS_OPERAND && (type->python || !(is_container || is_fixed)))
        return crossing(walk, type, fields, object);
    if (++walk->count % OBJECTS_BETWEEN_SIGNALS == 0 && PY.PyErr_CheckSignals()) return NULL;
    if ((uintptr_t)__builtin_dwarf_cfa() < walk->stack_floor)
        return PY.PyErr_SetString(*PY.PyExc_RecursionError, "maximum recursion depth exceeded"), NULL;
    int was_in_shared = walk->is_in_shared;
    int is_shared = object && (was_in_shared || (object->references > 1 && (walk->depth || !is_fixed)));
    if (is_container && walk->purpose == AS_OPERAND && is_quicker_to_copy(type, object)) is_shared = 0;
    PyObject *made = is_shared ? recalled(walk, object) : NULL;
    if (made) return made;
    walk->depth++, walk->is_in_shared |= is_shared;
    if (type->form == LIST && !is_fixed && !is_shared && walk->purpose == AS_OPERAND && !(type->traits & IS_TRACKED)) {
        made = whole_list(walk, type, (List *)object);
    } else if (is_fixed || (type->form == SET && walk->purpose == AS_TEXT)) {
        made = unchanging(walk, type, fields, object);
        if (is_shared) made = noted(walk, object, made);
    } else {
        made = changeable(walk, type, fields, object);
    }
    return walk->depth--, walk->is_in_shared = was_in_shared, made;
}

/* Whole walks */

INLINE PyObject *finished(Walk *walk, PyObject *made) {
    Machine *m = walk->m;
    if (UNLIKELY(walk->unfilled))
        made = dropped_unless(m, made && fill_since(walk, 0), made), PY.Py_DecRef(walk->unfilled);
    if (walk->made) PY.Py_DecRef(walk->made);
    return made;
}

ROUTINE int is_flat(const Type *type, const List *list) {
    if (ITEM->form != TAGGED) return (ITEM->form >= BOOL && ITEM->form <= STR) || ITEM->traits & IS_PYTHON;
    for (Int i = 0; i < list->length; i++) {
        Int tag = *AT(list, i);
        if (tag > TAG_FLOAT && tag != TAG_STR && tag != TAG_PYTHON) return 0;
    }
    return 1;
}

/* One that is in no cycle can be made at its full length. */
ROUTINE PyObject *whole_list(Walk *walk, const Type *type, const List *list) {
    Machine *m = walk->m;
    PyObject *made = PY.PyList_New(list->length);
    if (!made) return NULL;
    PyObject **items = items_in(m, made);
    const Word *words = list->items;
    for (Int i = 0, length = list->length, are_ints = ITEM->form == INT; i < length; i++)
        if (!(items[i] = are_ints ? int_to_python(m, words[i]) : item_of(walk, ITEM, AT(list, i))))
            return PY.Py_DecRef(made), NULL;
    return made;
}

INLINE PyObject *whole(Walk *walk, Seen value) {
    const Type *type = value.type;
    if (type->traits & HOLDS_INTS && type->traits & IS_FROZEN && !type->name && !type->python)
        return tuple(walk, type, value.at, POINTER(*value.at));
    int is_list = type->form == LIST && !(type->traits & IS_FROZEN) && !type->python;
    if (is_list && (walk->purpose == AS_OPERAND || ITEM->form < STR) && is_flat(type, POINTER(*value.at)))
        return whole_list(walk, type, POINTER(*value.at));
    return finished(walk, walked(walk, type, value.at));
}

OUTLINE PyObject *to_python(Machine *m, Seen value) {
    Walk walk = {m, AS_OPERAND, .stack_floor = m->stack_floor};
    return required(m, whole(&walk, value));
}

/* The first place from `at` on where a list of Python's has another number, or else its length. */
ROUTINE Int next_difference(Machine *m, PyObject *made, const Type *type, const Word *words, Int at) {
    PyObject **items = items_in(m, made), **ints = PY.ints;
    Int length = size_word(made);
    if (ITEM->form == FLOAT) {
        while (at < length && python_class(m, items[at]) == PY.float_type && float_word_of(m, items[at]) == words[at])
            at++;
        return at;
    }
    for (; at < length; at++) {
        if (words[at] < KEPT_INTS && items[at] == ints[words[at]]) continue;
        if (python_class(m, items[at]) != PY.int_type || int_from_python(m, items[at]) != (Int)words[at]) break;
    }
    return at;
}

/* A loop often passes much the same numbers again, as for a running median. So the latest copy is brought up to date.
 */
ROUTINE PyObject *list_to_read(Machine *m, const Type *type, const List *list) {
    PyObject *made = m->python->last_list;
    if (!made || !is_half_counted(m, made, 1) || is_half_counted(m, made, 2) || size_word(made) > list->length) {
        m->python->last_list = to_python(m, (Seen){type, &(Word){(uintptr_t)list}}), PY.Py_DecRef(made);
        return shared(m, m->python->last_list);
    }
    for (Int i = 0; (i = next_difference(m, made, type, list->items, i)) < list->length; i++) {
        PyObject *item = to_python(m, (Seen){ITEM, list->items + i});
        if (i < size_word(made) ? PY.PyList_SetItem(made, i, shared(m, item)) : PY.PyList_Append(made, item))
            fail_from_python(m);
        let_go(m, item);
    }
    return shared(m, made);
}

ROUTINE PyObject *operand_to_python(Machine *m, Seen value) {
    const Type *type = value.type;
    if (type->form == RECORD && type->traits & HOLDS_INTS && !type->name) {
        PyObject *made = required(m, PY.PyTuple_New(type->count));
        for (Int i = 0; i < type->count; i++) tuple_items(m, made)[i] = required(m, int_to_python(m, value.at[i]));
        return made;
    }
    int is_list = type->form == LIST && !(type->traits & IS_FROZEN) && !type->python;
    if (is_list && (ITEM->form == INT || ITEM->form == FLOAT) && sequence_length(value) >= SHORTEST_REUSED)
        return list_to_read(m, type, POINTER(*value.at));
    return to_python(m, value);
}

ROUTINE PyObject *names_to_python(Machine *m, const Type *type, const Word *names) {
    PyObject *last = m->python->last_names;
    int is_kept = last && PY.PyTuple_Size(last) == type->count;
    for (int i = 0; is_kept && i < type->count; i++)
        is_kept = slot_for(m, names[i])->text == names[i] && slot_for(m, names[i])->string == tuple_items(m, last)[i];
    if (!is_kept) m->python->last_names = to_python(m, (Seen){type, names}), PY.Py_DecRef(last);
    return shared(m, m->python->last_names);
}

/* Only tuples can be nested deeply enough to need more stack than any thread has. */
ROUTINE Walk begin_export(Machine *m, enum Purpose purpose, PyObject *rebuilder, Int stack_bytes) {
    uintptr_t floor = (uintptr_t)__builtin_frame_address(0) - (stack_bytes ? stack_bytes : LEAST_STACK_BYTES);
    return (Walk){m, purpose, rebuilder, .stack_floor = floor};
}

ROUTINE PyObject *exported(Machine *m, Seen value, enum Purpose purpose, PyObject *rebuilder) {
    Walk walk = begin_export(m, purpose, rebuilder, 0);
    return whole(&walk, value);
}

ROUTINE void give(Machine *m, Str name, const Type *type, const Word *value) {
    if (!is_unset(type, value))
        put(m, &name, sizeof name), put(m, &type, sizeof type), put(m, value, type->words * sizeof(Word));
}

/* Python's collector would otherwise go over the new containers again and again, and none of them is garbage. */
ROUTINE PyObject *given_values(Machine *m, const Byte *given, Int size, enum Purpose purpose, PyObject *rebuilder,
                               Int stack_bytes) {
    Walk walk = begin_export(m, purpose, rebuilder, stack_bytes);
    PyObject *values = PY.PyDict_New();
    int was_collecting = PY.PyGC_Disable();
    walk.depth = 1; /* One may be a part of another. */
    for (const Word *at = (const Word *)given; values && (const Byte *)at < given + size;) {
        const Type *type = POINTER(at[1]);
        PyObject *name = decoded(m, at[0]), *value = name ? walked(&walk, type, at + 2) : NULL;
        values = dropped_unless(m, value && !PY.PyDict_SetItem(values, name, value), values);
        PY.Py_DecRef(name), PY.Py_DecRef(value), at += 2 + type->words;
    }
    values = finished(&walk, values);
    if (was_collecting) PY.PyGC_Enable();
    return values;
}

ROUTINE void forget_conversions(Machine *m) {
    PY.Py_DecRef(m->python->compared), PY.Py_DecRef(m->python->last_list), PY.Py_DecRef(m->python->last_names);
    m->python->compared = m->python->last_list = m->python->last_names = NULL;
    forget_strings(m), forget_constants(m);
}

ROUTINE void forget_constants(Machine *m) {
    for (Buffer *known = &m->python->constants; known->size;)
        PY.Py_DecRef(POINTER(eight_bytes(known->bytes + (known->size -= sizeof(PyObject *)))));
}
