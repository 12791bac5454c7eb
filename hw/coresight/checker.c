/*
 * The rule checker's reports. The checks are in the devices.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/lockable.h"
#include "qemu/log.h"
#include "disas/disas.h"
#include "hw/core/cpu.h"
#include "hw/coresight/checker.h"
#include "hw/coresight/controls.h"
#include "hw/qdev-properties.h"

OBJECT_DECLARE_SIMPLE_TYPE(CoreSightChecker, CORESIGHT_CHECKER)

/* No guest can make us remember, or say, more than this. */
#define MAX_REPORTS 1000

struct CoreSightChecker {
    DeviceState parent_obj;

    bool report;
    char *allow;
    /* Globs for "RULE:REGISTER". */
    GPtrArray *allowed;

    /* This guards the rest. No other lock is taken under it. */
    QemuMutex lock;
    uint64_t breaches;
    GHashTable *reported;
};

static const char *const rule_names[] = {
    [CORESIGHT_RULE_ENABLED] = "enabled",
    [CORESIGHT_RULE_SOFTWARE_LOCK] = "software-lock",
    [CORESIGHT_RULE_OS_LOCK] = "os-lock",
    [CORESIGHT_RULE_ABSENT_REGISTER] = "absent-register",
    [CORESIGHT_RULE_RESERVED_VALUE] = "reserved-value",
    [CORESIGHT_RULE_NO_BARRIER] = "no-barrier",
    [CORESIGHT_RULE_BAD_POINTER] = "bad-pointer",
    [CORESIGHT_RULE_MAPPING_CHANGED] = "mapping-changed",
    [CORESIGHT_RULE_OWNER_CHANGED] = "owner-changed",
    NULL,
};

static CoreSightChecker *checker;

bool coresight_checker_is_on(void)
{
    return checker && (qatomic_read(&checker->report) ||
                       qemu_loglevel_mask(LOG_GUEST_ERROR));
}

static bool is_allowed(CoreSightRule rule, const char *reg)
{
    g_autofree char *name = g_strconcat(rule_names[rule], ":", reg, NULL);

    for (unsigned i = 0; i < checker->allowed->len; i++) {
        if (g_pattern_match_simple(checker->allowed->pdata[i], name)) {
            return true;
        }
    }
    return false;
}

/* QEMU knows the symbols of an ELF file that it has loaded. */
static void append_address(GString *text, uint64_t address)
{
    const char *symbol = lookup_symbol(address);

    g_string_append_printf(text, "0x%" PRIx64, address);
    if (*symbol) {
        g_string_append_printf(text, " <%s>", symbol);
    }
}

/* Empty if the access was not a CPU's. */
static char *whereabouts(void)
{
    GString *text = g_string_new(NULL);
    uint64_t pc, link;

    if (current_cpu) {
        trace_cpu_whereabouts(current_cpu, &pc, &link);
        g_string_append(text, "; pc ");
        append_address(text, pc);
        g_string_append(text, ", lr ");
        append_address(text, link);
    }
    return g_string_free(text, false);
}

/* Count a breach, and say whether it is one to report. */
static bool is_news(const char *what, const char *where)
{
    QEMU_LOCK_GUARD(&checker->lock);

    coresight_count(&checker->breaches, 1);
    return qatomic_read(&checker->report) &&
           g_hash_table_size(checker->reported) < MAX_REPORTS &&
           g_hash_table_add(checker->reported, g_strconcat(what, where, NULL));
}

void coresight_breach(CoreSightRule rule, Object *device, const char *reg,
                      const char *format, ...)
{
    g_autofree char *what = NULL, *how = NULL, *where = NULL;
    va_list args;

    if (!coresight_checker_is_on() || is_allowed(rule, reg)) {
        return;
    }
    va_start(args, format);
    how = g_strdup_vprintf(format, args);
    va_end(args);
    what = g_strdup_printf("rule %s: %s %s", rule_names[rule],
                           object_get_canonical_path_component(device), reg);
    where = whereabouts();

    qemu_log_mask(LOG_GUEST_ERROR, "%s: %s%s\n", what, how, where);
    if (is_news(what, where)) {
        warn_report("%s: %s%s", what, how, where);
    }
}

static bool parse_allow(CoreSightChecker *s, Error **errp)
{
    g_auto(GStrv) entries = g_strsplit(s->allow ?: "", ",", -1);

    s->allowed = g_ptr_array_new_with_free_func(g_free);
    for (char **entry = entries; *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(g_strstrip(*entry), ":", 2);

        if (!parts[0]) {
            continue;
        }
        if (!g_strv_contains(rule_names, parts[0])) {
            g_autofree char *all = g_strjoinv(", ", (char **)rule_names);

            error_setg(errp, "%s.allow: no rule is called '%s'; there are %s",
                       TYPE_CORESIGHT_CHECKER, parts[0], all);
            return false;
        }
        g_ptr_array_add(s->allowed,
                        g_strconcat(parts[0], ":", parts[1] ?: "*", NULL));
    }
    return true;
}

static void checker_realize(DeviceState *dev, Error **errp)
{
    CoreSightChecker *s = CORESIGHT_CHECKER(dev);

    if (parse_allow(s, errp)) {
        qemu_mutex_init(&s->lock);
        s->reported =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        checker = s;
    }
}

static const Property checker_properties[] = {
    DEFINE_PROP_STRING("allow", CoreSightChecker, allow),
};

/* It has no VMState: like a log, it belongs to this run of QEMU. */
static void checker_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "CoreSight rule checker";
    dc->realize = checker_realize;
    dc->user_creatable = false;
    device_class_set_props(dc, checker_properties);
    coresight_add_switch(klass, "report", offsetof(CoreSightChecker, report),
                         "Warn of each breach of a rule");
    coresight_add_counter(klass, "breaches",
                          offsetof(CoreSightChecker, breaches),
                          "Breaches of rules, less those allowed");
}

static const TypeInfo checker_types[] = {
    {
        .name = TYPE_CORESIGHT_CHECKER,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(CoreSightChecker),
        .class_init = checker_class_init,
    },
};

DEFINE_TYPES(checker_types)
