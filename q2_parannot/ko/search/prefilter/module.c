/* The Python binding: checks arguments, then works without the GIL. See _kernel.pyi. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "prefilter.h"

static const char CAPSULE[] = "q2_parannot.WordIndex";

static PyObject *invalid(const char *message) {
    PyErr_SetString(PyExc_ValueError, message);
    return NULL;
}

static void destroy_index(PyObject *capsule) {
    WordIndex *index = PyCapsule_GetPointer(capsule, CAPSULE);
    index_free(index);
    free(index);
}

static PyObject *index_from(const char *letters, size_t letter_count, const uint32_t *lengths,
                            size_t count) {
    size_t total = 0;
    for (size_t p = 0; p < count; p++) {
        if (lengths[p] > MAX_LENGTH) return invalid("a protein is too long");
        total += lengths[p];
    }
    if (total != letter_count) return invalid("the lengths do not add up to the letters");
    if (count > MAX_PROTEINS || total + count * MARGIN > INT32_MAX)
        return invalid("the block is too big");

    WordIndex *index = malloc(sizeof *index);
    bool built;
    Py_BEGIN_ALLOW_THREADS
    built = index && index_build(index, letters, lengths, (uint32_t)count);
    Py_END_ALLOW_THREADS
    if (built) return PyCapsule_New(index, CAPSULE, destroy_index);
    free(index);
    return PyErr_NoMemory();
}

static PyObject *py_build_index(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *letters, *lengths;
    Py_ssize_t letter_count, length_bytes;
    if (!PyArg_ParseTuple(args, "y#y#", &letters, &letter_count, &lengths, &length_bytes))
        return NULL;
    return index_from(letters, (size_t)letter_count, (const uint32_t *)lengths,
                      (size_t)length_bytes / sizeof(uint32_t));
}

static const VectorPath *path_named(const char *name) {
    for (const VectorPath *const *path = vector_paths; *path; path++)
        if (strcmp((*path)->name, name) == 0 && (*path)->supported()) return *path;
    return NULL;
}

/* `settings` has four int32 for each profile. Returns what is wrong, if anything. */
static const char *describe_profiles(const Node *nodes, size_t node_count, const int32_t *settings,
                                     size_t count, Profile *profiles) {
    for (size_t node = 0; node < node_count; node++)
        if (nodes[node][PADDING] != INT8_MIN) return "padding must score -128";
    for (size_t p = 0; p < count; p++, settings += 4) {
        Profile profile = {nodes, settings[0], settings[1], settings[2], settings[3]};
        if (profile.length < 1 || profile.length > MAX_LENGTH ||
            (size_t)profile.length > node_count)
            return "bad profile length";
        if (profile.word_cutoff < 0) return "bad word cutoff";
        if (profile.window_cutoff < 1 || profile.window_cutoff > 255) return "bad window cutoff";
        profiles[p] = profile;
        nodes += profile.length;
        node_count -= (size_t)profile.length;
    }
    return node_count ? "the lengths do not add up to the nodes" : NULL;
}

/* What both looks are given. */
typedef struct {
    const WordIndex *index;
    const VectorPath *path;
    Profile *profiles;
    size_t profile_count;
} Job;

/* A converter for PyArg_ParseTuple. If it succeeds, the caller frees the job's profiles. */
static int to_job(PyObject *tuple, Job *job) {
    PyObject *capsule;
    const char *nodes, *settings, *path_name;
    Py_ssize_t node_bytes, setting_bytes;
    if (!PyArg_ParseTuple(tuple, "Osy#y#", &capsule, &path_name, &nodes, &node_bytes, &settings,
                          &setting_bytes))
        return false;
    if (!(job->index = PyCapsule_GetPointer(capsule, CAPSULE))) return false;
    size_t count = job->profile_count = (size_t)setting_bytes / (4 * sizeof(int32_t));
    if (!(job->profiles = malloc((count + 1) * sizeof(Profile)))) return PyErr_NoMemory(), false;
    const char *problem = describe_profiles((const Node *)nodes, (size_t)node_bytes / CODES,
                                            (const int32_t *)settings, count, job->profiles);
    if (count > MAX_PROFILES) problem = "too many profiles at once";
    if (!(job->path = path_named(path_name))) problem = "this processor has no such vector path";
    if (!problem) return true;
    free(job->profiles);
    return invalid(problem), false;
}

static PyObject *into_bytes(void *items, size_t size) {
    PyObject *bytes = items ? PyBytes_FromStringAndSize(items, (Py_ssize_t)size) : PyErr_NoMemory();
    free(items);
    return bytes;
}

static PyObject *py_first_look(PyObject *Py_UNUSED(module), PyObject *args) {
    Job job;
    if (!PyArg_ParseTuple(args, "O&", to_job, &job)) return NULL;
    Pair *pairs;
    size_t count = 0;
    Py_BEGIN_ALLOW_THREADS
    pairs = first_look(job.index, job.profiles, job.profile_count, job.path, &count);
    Py_END_ALLOW_THREADS
    free(job.profiles);
    return into_bytes(pairs, count * sizeof *pairs);
}

static PyObject *py_second_look(PyObject *Py_UNUSED(module), PyObject *args) {
    const Pair *pairs;
    Py_ssize_t pair_bytes;
    Job job;
    if (!PyArg_ParseTuple(args, "y#O&", &pairs, &pair_bytes, to_job, &job)) return NULL;
    size_t count = (size_t)pair_bytes / sizeof *pairs;
    for (size_t p = 0; p < count; p++) {
        if ((uint32_t)pairs[p].protein >= job.index->protein_count ||
            (uint32_t)pairs[p].profile >= job.profile_count) {
            free(job.profiles);
            return invalid("a pair's protein or profile is not there");
        }
    }
    Alignment *alignments;
    Py_BEGIN_ALLOW_THREADS
    alignments = second_look(job.index, job.profiles, pairs, count, job.path);
    Py_END_ALLOW_THREADS
    free(job.profiles);
    return into_bytes(alignments, count * sizeof *alignments);
}

static PyObject *py_composition_bias(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *digits, *odds;
    Py_ssize_t length, odds_bytes;
    int nodes;
    if (!PyArg_ParseTuple(args, "y#y#i", &digits, &length, &odds, &odds_bytes, &nodes)) return NULL;
    if (odds_bytes != AMINO_ACIDS * sizeof(double)) return invalid("give odds for 20 amino acids");
    return PyFloat_FromDouble(
        composition_bias((const uint8_t *)digits, (size_t)length, (const double *)odds, nodes));
}

static PyObject *py_domain_may_reach(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *digits, *odds, *transitions;
    Py_ssize_t length, odds_bytes, transition_bytes;
    double bits;
    if (!PyArg_ParseTuple(args, "y#y#y#d", &digits, &length, &odds, &odds_bytes, &transitions,
                          &transition_bytes, &bits))
        return NULL;
    size_t nodes = (size_t)transition_bytes / (8 * sizeof(double));
    for (Py_ssize_t i = 0; i < length; i++)
        if (((uint8_t)digits[i] + 1) * nodes * sizeof(double) > (size_t)odds_bytes)
            return invalid("a residue has no odds");
    bool possible;
    Py_BEGIN_ALLOW_THREADS
    possible = domain_may_reach((const uint8_t *)digits, (size_t)length, (const double *)odds,
                                (const double *)transitions, nodes, bits);
    Py_END_ALLOW_THREADS
    return PyBool_FromLong(possible);
}

static PyObject *py_vector_paths(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    PyObject *names = PyList_New(0);
    for (const VectorPath *const *path = vector_paths; names && *path; path++) {
        if (!(*path)->supported()) continue;
        PyObject *name = PyUnicode_FromString((*path)->name);
        if (!name || PyList_Append(names, name) < 0) Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}

static PyMethodDef methods[] = {
    {"build_index", py_build_index, METH_VARARGS, NULL},
    {"first_look", py_first_look, METH_VARARGS, NULL},
    {"second_look", py_second_look, METH_VARARGS, NULL},
    {"composition_bias", py_composition_bias, METH_VARARGS, NULL},
    {"domain_may_reach", py_domain_may_reach, METH_VARARGS, NULL},
    {"vector_paths", py_vector_paths, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

/* scores.py writes the nodes, and takes their layout from here. */
static int add_node_layout(PyObject *module) {
#define FAILS_TO_ADD(name) (PyModule_AddIntConstant(module, #name, name) < 0)
    bool failed = FAILS_TO_ADD(UNITS_PER_BIT) || FAILS_TO_ADD(CODES) || FAILS_TO_ADD(AMINO_ACIDS) ||
                  FAILS_TO_ADD(PADDING) || FAILS_TO_ADD(OPEN_INSERT) || FAILS_TO_ADD(OPEN_DELETE) ||
                  FAILS_TO_ADD(EXTEND_INSERT) || FAILS_TO_ADD(EXTEND_DELETE) ||
                  FAILS_TO_ADD(WORD_EASING) || FAILS_TO_ADD(HIGHEST_WORD_CUTOFF);
    return failed ? -1 : 0;
}

static PyModuleDef_Slot slots[] = {{Py_mod_exec, add_node_layout}, {0, NULL}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_methods = methods,
                                 .m_slots = slots};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModuleDef_Init(&definition); }
