/*
 * libsightline: reads CoreSight trace and says what ran
 *
 * Each layer builds on the one before:
 *
 *   recording   an opened input: trace units, streams of chunks, task records
 *   space       the code and symbols that one process saw
 *   decoder     turns a chunk into elements, with either engine
 *   samples     perf's view of all streams, merged in time order
 *   reports     the formats of "sightline decode"
 *
 * A recording owns all that it hands out and may be shared between threads.
 * Any other object belongs to one thread at a time.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef SIGHTLINE_H
#define SIGHTLINE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

/* Every error has a message that names its cause; the code is always 0. */
#define SL_ERROR sl_error_quark()
GQuark sl_error_quark(void);

/* Recordings */

typedef enum SlProtocol {
    SL_PROTOCOL_ETMV3,
    SL_PROTOCOL_PTM,
    SL_PROTOCOL_ETMV4,
    SL_PROTOCOL_ETE,
    SL_PROTOCOL_STM,
} SlProtocol;

/* A trace unit, with the registers that decide how its trace reads. */
typedef struct SlSource {
    const char *name;
    SlProtocol protocol;
    int cpu; /* -1: none, or unknown */
    uint8_t trace_id;
    const char *core; /* its snapshot type, such as "Cortex-A53", or NULL */
    uint32_t config;  /* TRCCONFIGR, ETMCR or STMTCSR */
    uint32_t idr0, idr1, idr2, idr8, devarch; /* ETMv4 and ETE */
    uint32_t etmidr, etmccer;                 /* ETMv3 and PTM */
    unsigned memory; /* in a snapshot: its core's place in the list, from 1 */
} SlSource;

typedef enum SlFraming {
    SL_FRAMING_NONE,    /* one source's bytes, as from TRBE */
    SL_FRAMING_MEMORY,  /* 16-byte formatter frames, as from ETB, ETF or ETR */
    SL_FRAMING_PORT,    /* frames with synchronisation words, as from TPIU */
    SL_FRAMING_DSTREAM, /* the same, in the blocks of Arm's DSTREAM probe */
} SlFraming;

/* The flags of PERF_RECORD_AUX. */
enum {
    SL_CHUNK_TRUNCATED = 0x1,
    SL_CHUNK_OVERWRITE = 0x2,
    SL_CHUNK_PARTIAL = 0x4,
    SL_CHUNK_COLLISION = 0x8,
};

/*
 * What one source put into one buffer: an AUX record, or a whole dump. Frames
 * that hold several sources give a chunk for each, with the same data.
 *
 * Times are perf's nanoseconds. If the records have none, they count records.
 */
typedef struct SlChunk {
    const SlSource *source;
    const uint8_t *data;
    size_t size; /* 0 for an AUX record that only reports flags */
    SlFraming framing;
    uint32_t flags;
    uint64_t aux_offset;
    uint64_t missing; /* bytes of the record, before DATA, not in the file */
    int cpu;          /* the source's */
    int pid, tid;     /* current when the record was written, or -1 */
    uint64_t start_time, end_time; /* nothing in it ran outside these */
} SlChunk;

/* The trace of one CPU or, in a per-thread recording, of one thread. */
typedef struct SlStream {
    const char *name;
    int cpu;               /* -1 for a thread */
    int tid;               /* -1 for a CPU */
    const SlChunk *chunks; /* oldest first */
    size_t n_chunks;
} SlStream;

typedef enum SlRecordKind {
    SL_RECORD_COMM, /* NAME is the task's new name */
    SL_RECORD_EXEC, /* likewise */
    SL_RECORD_FORK, /* of a process or a thread; OTHER is the parent */
    SL_RECORD_EXIT,
    SL_RECORD_MMAP,       /* NAME is the file; PID is -1 for the kernel */
    SL_RECORD_SWITCH_IN,  /* OTHER is the previous task, or -1 */
    SL_RECORD_SWITCH_OUT, /* OTHER is the next task, or -1 */
    SL_RECORD_TRACE_START,
    SL_RECORD_LOST, /* SIZE records did not fit perf's buffer */
} SlRecordKind;

/* What perf noted beside the trace. */
typedef struct SlRecord {
    SlRecordKind kind;
    int cpu; /* or -1 */
    int pid, tid;
    int other_pid, other_tid;
    uint64_t time; /* as in SlChunk; 0 for what existed before */
    uint64_t address, size, file_offset;
    const char *name;
    const char *build_id; /* in hexadecimal, or NULL */
} SlRecord;

/* The path here of NAME, a mapping on HOSTNAME (which may be NULL), or NULL. */
typedef char *SlFindFileFunc(const char *hostname, const char *name);

/* Lists end with NULL. Any field, or the whole, may be NULL. */
typedef struct SlOpenOptions {
    /* Where to look for mapped files, before "/". */
    const char *const *symfs;
    /* Asked next, from any thread. Its result is freed with g_free(). */
    SlFindFileFunc *find_file;
    /* perf's build-ID caches, searched before ~/.debug. */
    const char *const *build_id_dirs;
    /* A file that may stand in for a mapped one with its build ID. */
    const char *binary;
    const char *vmlinux;
    const char *kallsyms;
    /* More code: "ELF", "ELF@BIAS" or "BINARY@ADDRESS". */
    const char *const *images;
    /* For a raw dump: its trace units, as device files of a snapshot... */
    const char *const *devices;
    /* ...or one unit, as "TRCIDR0=0x2801cea1" and so on. */
    const char *const *registers;
    /* For a raw dump: "none", "memory", "port" or "dstream"; or a guess. */
    const char *framing;
    /* For a snapshot: the one buffer to read. Default: each source's first. */
    const char *buffer;
} SlOpenOptions;

typedef struct SlRecording SlRecording;

/* PATH: perf.data ("-" is standard input), a snapshot or a raw dump. */
SlRecording *sl_recording_open(const char *path, const SlOpenOptions *options,
                               GError **error);
void sl_recording_free(SlRecording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlRecording, sl_recording_free)

const SlStream *sl_recording_streams(const SlRecording *recording, size_t *n);

/* In time order. */
const SlRecord *sl_recording_records(const SlRecording *recording, size_t *n);

/* From the perf_event_attr of the cs_etm event. */
typedef struct SlEvent {
    uint64_t config, config2;
    bool exclude_user, exclude_kernel, exclude_hv;
    bool inherit, enable_on_exec;
} SlEvent;

/* All zero unless the input is perf.data. */
const SlEvent *sl_recording_event(const SlRecording *recording);

/* What is wrong with the input but did not stop its reading; ends with NULL. */
const char *const *sl_recording_warnings(const SlRecording *recording);

/* Convert a trace timestamp to perf's clock. False if they are unrelated. */
bool sl_recording_time(const SlRecording *recording, uint64_t timestamp,
                       uint64_t *time);

/* Address spaces */

typedef struct SlSpace SlSpace;

typedef struct SlThread {
    int pid, tid;         /* -1 if unknown */
    const char *comm;     /* never NULL */
    const SlSpace *space; /* never NULL; includes the kernel */
} SlThread;

/* Thread TID as it was at TIME. Never NULL. */
const SlThread *sl_recording_thread(SlRecording *recording, int tid,
                                    uint64_t time);

/* The code at ADDRESS, of which *SIZE bytes are contiguous, or NULL. */
const uint8_t *sl_space_code(const SlSpace *space, uint64_t address,
                             size_t *size);

typedef struct SlLocation {
    const char *file;      /* as the recording names it; NULL if unmapped */
    const char *host_file; /* where it was found, or NULL */
    uint64_t file_address; /* the address as the file's own tables have it */
    const char *symbol;    /* or NULL */
    uint64_t start, end;   /* the symbol's extent in the space */
} SlLocation;

void sl_space_locate(const SlSpace *space, uint64_t address,
                     SlLocation *location);

bool sl_space_find_symbol(const SlSpace *space, const char *name,
                          uint64_t *address);

/* "symbol+0x10 (file)", or as much as is known. Free it with g_free(). */
char *sl_space_describe(const SlSpace *space, uint64_t address);

/* Elements */

typedef enum SlIsa {
    SL_ISA_A64,
    SL_ISA_A32,
    SL_ISA_T32,
    SL_ISA_OTHER,
} SlIsa;

/* The last instruction of a range. */
typedef enum SlInsnClass {
    SL_INSN_OTHER, /* not P0: an exception or missing code cut the range */
    SL_INSN_JUMP,
    SL_INSN_CALL,
    SL_INSN_INDIRECT_JUMP,
    SL_INSN_INDIRECT_CALL,
    SL_INSN_RETURN,
    SL_INSN_EXCEPTION_RETURN,
    SL_INSN_BARRIER,
    SL_INSN_WAIT,
    SL_INSN_TSTART,
} SlInsnClass;

enum {
    SL_RANGE_TAKEN = 0x1,       /* an E atom, or no P0 instruction */
    SL_RANGE_CONDITIONAL = 0x2, /* the last instruction is */
    SL_RANGE_NARROW = 0x4,      /* the last instruction has 2 bytes, not 4 */
};

typedef enum SlLossCause {
    SL_LOSS_BAD_PACKET, /* bytes that are no packet */
    SL_LOSS_BAD_FLOW,   /* packets that contradict each other or the code */
    SL_LOSS_CUT_PACKET, /* the chunk ends inside a packet */
    SL_LOSS_OVERFLOW,   /* the trace unit's Overflow packet */
    SL_LOSS_DISCARD,    /* its Discard packet */
    SL_LOSS_BARRIER,    /* Linux's mark where a sink lost data */
} SlLossCause;

typedef enum SlSecurity {
    SL_SECURE,
    SL_NON_SECURE,
    SL_ROOT,
    SL_REALM,
} SlSecurity;

typedef enum SlTransaction {
    SL_TRANSACTION_UNDER_WAY,
    SL_TRANSACTION_START,
    SL_TRANSACTION_COMMIT,
    SL_TRANSACTION_FAIL,
} SlTransaction;

typedef enum SlElementKind {
    /* COUNT instructions ran, from range.start up to but without range.end. */
    SL_ELEMENT_RANGE,
    /* COUNT ran by an unknown path, between range.start and range.end. */
    SL_ELEMENT_UNKNOWN_PATH,
    /* No image holds ADDRESS. Nothing is known until the trace names one. */
    SL_ELEMENT_NO_CODE,
    SL_ELEMENT_EXCEPTION,
    SL_ELEMENT_EXCEPTION_RETURN,
    SL_ELEMENT_CONTEXT,
    /* What follows ran in THREAD. First in each chunk, then at each change. */
    SL_ELEMENT_THREAD,
    SL_ELEMENT_TRACE_ON,
    /* VALUE is the timestamp, COUNT the cycles that came with it. */
    SL_ELEMENT_TIMESTAMP,
    SL_ELEMENT_CYCLES,          /* COUNT of them */
    SL_ELEMENT_EVENT,           /* VALUE has a bit for each event */
    SL_ELEMENT_MARKER,          /* the place of the next timestamp */
    SL_ELEMENT_TRANSACTION,     /* VALUE is an SlTransaction */
    SL_ELEMENT_INSTRUMENTATION, /* TRCIT wrote VALUE at level COUNT */
    SL_ELEMENT_SOFTWARE,        /* an STM message */
    /* Decoding starts here, at an A-sync. */
    SL_ELEMENT_SYNC,
    /* Decoding stops until the next A-sync. VALUE is an SlLossCause. */
    SL_ELEMENT_SYNC_LOST,
    /* VALUE bytes, not counting padding, went by in search of an A-sync. */
    SL_ELEMENT_SKIPPED,
} SlElementKind;

typedef struct SlContext {
    uint32_t context_id, vmid; /* as last sent */
    bool has_context_id, has_vmid;
    bool aarch64;
    int8_t el;        /* -1 if the protocol does not say */
    uint8_t security; /* SlSecurity */
} SlContext;

/* Fields that a kind does not use are zero, so memcmp() compares elements. */
typedef struct SlElement {
    uint8_t kind;  /* SlElementKind */
    uint8_t isa;   /* ranges: SlIsa */
    uint8_t last;  /* ranges: SlInsnClass */
    uint8_t flags; /* ranges: SL_RANGE_* */
    uint32_t count;
    /* Of its packet, among the bytes that the chunk holds of its source. */
    uint64_t offset;
    union {
        struct {
            uint64_t start, end;
        } range;
        struct {
            uint64_t return_address;
            uint32_t type; /* in the protocol's numbering */
            bool has_address;
        } exception;
        struct {
            uint64_t data;
            uint16_t master, channel;
            uint8_t bits; /* of DATA; 0 for a flag or trigger */
            bool marked, trigger;
        } software;
        SlContext context;
        const SlThread *thread;
        uint64_t address;
        uint64_t value;
    };
} SlElement;

/* One line, without its offset or a newline. Free it with g_free(). */
char *sl_element_describe(const SlElement *element, SlProtocol protocol);

/* The size of the instruction whose first halfword is in OPCODE's low bits. */
static inline unsigned sl_insn_size(SlIsa isa, uint32_t opcode)
{
    return isa == SL_ISA_T32 && (opcode & 0xffff) < 0xe800 ? 2 : 4;
}

/* Decoders */

typedef enum SlEngine {
    SL_ENGINE_DEFAULT, /* native where it serves the protocol */
    SL_ENGINE_NATIVE,  /* ETMv4 and ETE */
    SL_ENGINE_OPENCSD,
} SlEngine;

bool sl_engine_parse(const char *name, SlEngine *engine, GError **error);

/*
 * Called for each instruction that the engine reads. If FOUND, *OPCODE has the
 * image's four bytes. Returns whether *OPCODE, changed or not, is now valid.
 */
typedef bool SlCodeHook(void *opaque, const SlThread *thread, uint64_t address,
                        uint32_t *opcode, bool found);

typedef struct SlDecoder SlDecoder;

SlDecoder *sl_decoder_new(SlRecording *recording, SlEngine engine);
void sl_decoder_free(SlDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlDecoder, sl_decoder_free)

/*
 * With a hook no code is cached, and the engine reads no further ahead than
 * the packet whose elements it is handing out. Set it before the first chunk.
 */
void sl_decoder_set_hook(SlDecoder *decoder, SlCodeHook *hook, void *opaque);

/*
 * Begin CHUNK, which may be an altered copy and must last until its end. Fails
 * if the engine cannot decode what the chunk's source was set up to send.
 */
bool sl_decoder_start(SlDecoder *decoder, const SlChunk *chunk, GError **error);

/* The next batch, valid until the next call. Returns 0 at the chunk's end. */
size_t sl_decoder_next(SlDecoder *decoder, const SlElement **elements);

/* How many bytes of the chunk's data lie behind it. */
size_t sl_decoder_progress(const SlDecoder *decoder);

/* Packets */

typedef void SlPacketFunc(void *opaque, uint64_t offset, const uint8_t *bytes,
                          size_t size, const char *text);

/* Call FUNC for each packet of CHUNK whose offset is in [FROM, TO). */
bool sl_chunk_list_packets(const SlChunk *chunk, uint64_t from, uint64_t to,
                           SlPacketFunc *func, void *opaque, GError **error);

/* Samples */

/* perf's PERF_IP_FLAG_*. */
enum {
    SL_BRANCH = 1 << 0,
    SL_BRANCH_CALL = 1 << 1,
    SL_BRANCH_RETURN = 1 << 2,
    SL_BRANCH_CONDITIONAL = 1 << 3,
    SL_BRANCH_SYSCALL = 1 << 4,
    SL_BRANCH_ASYNC = 1 << 5,
    SL_BRANCH_INTERRUPT = 1 << 6,
    SL_BRANCH_TRACE_BEGIN = 1 << 8,
    SL_BRANCH_TRACE_END = 1 << 9,
};

typedef struct SlBranch {
    uint64_t from, to;
} SlBranch;

typedef struct SlSample {
    const SlThread *thread;
    int cpu;
    /* perf's nanoseconds, or else the trace's own ticks; 0 if timeless. */
    uint64_t time;
    uint64_t ip; /* 0 for the branch with which trace begins */

    /* Branches */
    uint64_t target; /* 0 for the branch with which trace ends */
    unsigned flags;  /* SL_BRANCH_* */

    /* Instructions */
    uint64_t period; /* how many it stands for */
    SlIsa isa;
    const SlBranch *stack; /* the last taken branches, newest first */
    size_t depth;
} SlSample;

typedef void SlSampleFunc(void *opaque, const SlSample *sample);

typedef struct SlSampleOptions {
    SlEngine engine;
    bool timeless;        /* ignore timestamps, as --itrace=Z does */
    uint64_t period;      /* between instruction samples; 0 means 1 */
    unsigned last_branch; /* the greatest depth of their stacks */
} SlSampleOptions;

/* Decode all streams. Either function may be NULL. */
bool sl_recording_samples(SlRecording *recording,
                          const SlSampleOptions *options,
                          SlSampleFunc *on_branch, SlSampleFunc *on_instruction,
                          void *opaque, GError **error);

/* Reports */

typedef struct SlReportOptions {
    const char *format; /* NULL: "summary" */
    const char *output; /* NULL: standard output */
    SlSampleOptions samples;
    bool json;
    const char *binary; /* the file that a profile is of */
    unsigned threads;   /* 0: one for each of this host's CPUs */
    /* Called now and then, by one thread at a time, with bytes of trace. */
    void (*progress)(uint64_t done, uint64_t total);
    /* Called for each line about damage, loss or missing code. */
    void (*complain)(const char *line);
    /*
     * Told of a file that is unfinished, and then NULL, so that a handler of
     * fatal signals can remove it.
     */
    void (*draft)(const char *path);
} SlReportOptions;

/* Whether OPTIONS make sense for that many recordings. */
bool sl_report_check(const SlReportOptions *options, size_t n, GError **error);

/* *DAMAGED says whether the input or its trace had errors. */
bool sl_report(SlRecording *const *recordings, size_t n,
               const SlReportOptions *options, bool *damaged, GError **error);

G_END_DECLS

#endif
