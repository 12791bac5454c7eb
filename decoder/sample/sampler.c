/*
 * Branch and instruction samples, as perf's cs-etm layer makes them
 *
 * A branch is known only when the next range shows where it went, and an
 * exception may still change its flags. So each stream keeps its last range.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/sample/sampler.h"
#include "decoder/engine/element.h"

#define FLAGS_IRET (SL_BRANCH | SL_BRANCH_RETURN | SL_BRANCH_INTERRUPT)

typedef struct Track {
    SlSample sample; /* has the current thread, CPU and time */

    bool in_trace; /* the next three describe the last range */
    SlElement range;
    unsigned flags;
    bool taken;

    uint64_t unsampled; /* instructions since the last sample */
    /* Each branch is stored twice, a depth apart, so a stack is contiguous. */
    SlBranch *stack;
    size_t newest;
} Track;

typedef struct Sampler {
    uint64_t period;
    size_t max_depth;
    SlSampleFunc *on_branch, *on_instruction;
    void *opaque;
} Sampler;

/* Whether the instruction that ends at END is a supervisor call. */
static bool follows_svc(const SlSpace *space, uint64_t end, SlIsa isa)
{
    size_t length = isa == SL_ISA_T32 ? 2 : 4, size;
    const uint8_t *code = sl_space_code(space, end - length, &size);

    if (size < length) {
        return false;
    }
    if (isa == SL_ISA_T32) {
        return code[1] == 0xdf;
    }
    if (isa == SL_ISA_A32) {
        return (code[3] & 0xf) == 0xf && code[3] != 0xff;
    }
    return (load32(code) & 0xffe0001f) == 0xd4000001;
}

static uint64_t next_t32(const SlSpace *space, uint64_t address)
{
    size_t size;
    const uint8_t *code = sl_space_code(space, address, &size);

    return address + (size >= 2 ? sl_insn_size(SL_ISA_T32, load16(code)) : 4);
}

static unsigned flags_of_range(const SlElement *range)
{
    static const uint8_t flags[] = {
        [SL_INSN_JUMP] = SL_BRANCH,
        [SL_INSN_CALL] = SL_BRANCH | SL_BRANCH_CALL,
        /* perf cannot tell these from returns through another register. */
        [SL_INSN_INDIRECT_JUMP] = SL_BRANCH | SL_BRANCH_RETURN,
        [SL_INSN_INDIRECT_CALL] = SL_BRANCH | SL_BRANCH_CALL,
        [SL_INSN_RETURN] = SL_BRANCH | SL_BRANCH_RETURN,
        [SL_INSN_EXCEPTION_RETURN] = FLAGS_IRET,
        [SL_INSN_TSTART] = 0,
    };
    bool conditional =
        range->last == SL_INSN_JUMP && range->flags & SL_RANGE_CONDITIONAL;

    return flags[range->last] | (conditional ? SL_BRANCH_CONDITIONAL : 0);
}

static unsigned flags_of_exception(const Track *track, const SlElement *element,
                                   SlProtocol protocol)
{
    ExceptionClass class =
        element_exception(element->exception.type, protocol)->class;

    if (class == EXCEPTION_CALL &&
        (protocol < SL_PROTOCOL_ETMV4 ||
         follows_svc(track->sample.thread->space, track->range.range.end,
                     track->range.isa))) {
        return SL_BRANCH | SL_BRANCH_CALL | SL_BRANCH_SYSCALL;
    }
    return SL_BRANCH | SL_BRANCH_CALL | SL_BRANCH_INTERRUPT |
           (class == EXCEPTION_ASYNC ? SL_BRANCH_ASYNC : 0);
}

static void emit_branch(const Sampler *sampler, Track *track, uint64_t from,
                        uint64_t to, unsigned flags)
{
    if (sampler->on_branch) {
        SlSample sample = { track->sample.thread,
                            track->sample.cpu,
                            track->sample.time,
                            from,
                            to,
                            flags };

        sampler->on_branch(sampler->opaque, &sample);
    }
}

static void emit_instruction(const Sampler *sampler, Track *track, uint64_t ip,
                             SlIsa isa)
{
    track->sample.ip = ip;
    track->sample.isa = isa;
    track->sample.period = track->unsampled;
    track->sample.stack = track->stack ? track->stack + track->newest : NULL;
    sampler->on_instruction(sampler->opaque, &track->sample);
    track->unsampled = 0;
}

static void push_branch(const Sampler *sampler, Track *track, SlBranch branch)
{
    track->newest = (track->newest ? track->newest : sampler->max_depth) - 1;
    track->stack[track->newest] = branch;
    track->stack[track->newest + sampler->max_depth] = branch;
    track->sample.depth = MIN(track->sample.depth + 1, sampler->max_depth);
}

static void sample_instructions(const Sampler *sampler, Track *track,
                                const SlElement *range)
{
    uint64_t address = range->range.start, left = range->count;

    while (left >= sampler->period - track->unsampled) {
        uint64_t step = sampler->period - track->unsampled;
        uint64_t ip = address + 4 * (step - 1);

        if (range->isa == SL_ISA_T32) {
            for (uint64_t i = 0; i < step; i++) {
                ip = address;
                address = next_t32(track->sample.thread->space, ip);
            }
        } else {
            address = ip + 4;
        }
        left -= step;
        track->unsampled = sampler->period;
        emit_instruction(sampler, track, ip, range->isa);
    }
    track->unsampled += left;
}

static void add_range(const Sampler *sampler, Track *track,
                      const SlElement *range)
{
    uint64_t to = range->range.start;

    if (!track->in_trace) {
        emit_branch(sampler, track, 0, to, SL_BRANCH | SL_BRANCH_TRACE_BEGIN);
    } else if (track->taken) {
        SlBranch branch = { range_last_address(&track->range), to };

        if (track->flags == FLAGS_IRET &&
            follows_svc(track->sample.thread->space, to, range->isa)) {
            track->flags = SL_BRANCH | SL_BRANCH_RETURN | SL_BRANCH_SYSCALL;
        }
        emit_branch(sampler, track, branch.from, to, track->flags);
        if (track->stack) {
            push_branch(sampler, track, branch);
        }
    }
    if (sampler->on_instruction) {
        sample_instructions(sampler, track, range);
    }
    track->in_trace = true;
    track->range = *range;
    track->flags = flags_of_range(range);
    track->taken = range_branches(range);
}

/* A stack that is about to be lost gets a sample of its own. */
static void flush_stack(const Sampler *sampler, Track *track)
{
    if (track->in_trace && track->stack && sampler->on_instruction) {
        emit_instruction(sampler, track, range_last_address(&track->range),
                         track->range.isa);
    }
    track->sample.depth = 0;
}

static void break_trace(const Sampler *sampler, Track *track)
{
    flush_stack(sampler, track);
    if (track->in_trace) {
        emit_branch(sampler, track, range_last_address(&track->range), 0,
                    track->flags | SL_BRANCH | SL_BRANCH_TRACE_END);
    }
    track->in_trace = false;
}

static void add_other(const Sampler *sampler, Track *track,
                      const SlElement *element, SlProtocol protocol)
{
    switch (element->kind) {
    case SL_ELEMENT_THREAD:
        track->sample.thread = element->thread;
        break;
    case SL_ELEMENT_EXCEPTION:
        track->flags = flags_of_exception(track, element, protocol);
        track->taken = true;
        break;
    case SL_ELEMENT_EXCEPTION_RETURN:
        track->flags = FLAGS_IRET;
        track->taken = true;
        break;
    case SL_ELEMENT_TRACE_ON:
    case SL_ELEMENT_SYNC_LOST:
    case SL_ELEMENT_NO_CODE:
    case SL_ELEMENT_UNKNOWN_PATH:
        break_trace(sampler, track);
        break;
    default:
        break;
    }
}

static void add_run(const Sampler *sampler, Track *track, const Run *run)
{
    uint64_t passed = 0;

    track->sample.cpu = run->chunk->cpu;
    track->sample.time = run->time;
    for (const SlElement *e = run->elements; e < run->elements + run->n; e++) {
        if (e->kind == SL_ELEMENT_RANGE) {
            add_range(sampler, track, e);
            passed += e->count;
            track->sample.time = run_time(run, passed);
        } else {
            add_other(sampler, track, e, run->chunk->source->protocol);
        }
    }
    /* Like perf, say nothing of the branch on which a stream ends. */
    if (run->ends_stream) {
        flush_stack(sampler, track);
    } else if (run->ends_chunk) {
        break_trace(sampler, track);
    }
}

void sampler_run(Pass *pass, SlRecording *recording,
                 const SlSampleOptions *options, SlSampleFunc *on_branch,
                 SlSampleFunc *on_instruction, void *opaque)
{
    g_autoptr(Timeline) timeline =
        timeline_new(pass, recording, options->timeless);
    Sampler sampler = {
        .period = MAX(options->period, 1),
        .max_depth = on_instruction ? options->last_branch : 0,
        .on_branch = on_branch,
        .on_instruction = on_instruction,
        .opaque = opaque,
    };
    g_autofree Track *tracks = NULL;
    const Run *run;
    size_t n;

    sl_recording_streams(recording, &n);
    tracks = g_new0(Track, n);
    for (size_t i = 0; i < n; i++) {
        tracks[i].stack = g_new(SlBranch, 2 * sampler.max_depth);
    }
    while ((run = timeline_next(timeline))) {
        add_run(&sampler, &tracks[run->lane], run);
    }
    for (size_t i = 0; i < n; i++) {
        g_free(tracks[i].stack);
    }
}

bool sl_recording_samples(SlRecording *recording,
                          const SlSampleOptions *options,
                          SlSampleFunc *on_branch, SlSampleFunc *on_instruction,
                          void *opaque, GError **error)
{
    Pass pass;

    pass_init(&pass, options->engine);
    sampler_run(&pass, recording, options, on_branch, on_instruction, opaque);
    return pass_finish(&pass, error);
}
