// SPDX-License-Identifier: GPL-2.0
/* The PMU's directory: Documentation/ABI/testing/sysfs-bus-event_source-devices-pai_crypto. */

#include <linux/device.h>

#include "causes/points.h"
#include "clock.h"
#include "exercise.h"
#include "feed.h"
#include "filter.h"
#include "hwsampling.h"
#include "maps.h"
#include "probes/device.h"
#include "sysfs.h"

static ssize_t number_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "event=0x%04llx\n",
			  container_of(attr, struct perf_pmu_events_attr, attr)->id);
}

static struct attribute *events[] = {
	PMU_EVENT_ATTR_ID(CRYPTO_ALL, number_show, PAI_CRYPTO_ALL),
	PMU_EVENT_ATTR_ID(CRYPTO_MISSED, number_show, PAI_CRYPTO_MISSED),
	PMU_EVENT_ATTR_ID(CRYPTO_MISSED_SAMPLES, number_show, PAI_CRYPTO_MISSED_SAMPLES),
	PMU_EVENT_ATTR_ID(CRYPTO_LOG, number_show, PAI_CRYPTO_LOG),
	PMU_EVENT_ATTR_ID(CRYPTO_CAUSES, number_show, PAI_CRYPTO_CAUSES),
#define PAI_COUNTER(number, name, kind) \
	PMU_EVENT_ATTR_ID(name, number_show, PAI_CRYPTO_ALL + number),
#include "pai_crypto_counters.h"
#undef PAI_COUNTER
	NULL
};

PMU_FORMAT_ATTR(event, "config:0-63");
PMU_FORMAT_ATTR(bytes, "config1:0");
PMU_FORMAT_ATTR(mode, "config1:1-2");
PMU_FORMAT_ATTR(bystander, "config1:3");
PMU_FORMAT_ATTR(distinct, "config1:4");
PMU_FORMAT_ATTR(caused, "config1:5");
PMU_FORMAT_ATTR(direct, "config1:6");
PMU_FORMAT_ATTR(interval, "config1:32-63");
PMU_FORMAT_ATTR(timer, "config2:0-15");

static struct attribute *formats[] = {
	&format_attr_event.attr,
	&format_attr_bytes.attr,
	&format_attr_mode.attr,
	&format_attr_bystander.attr,
	&format_attr_distinct.attr,
	&format_attr_caused.attr,
	&format_attr_direct.attr,
	&format_attr_interval.attr,
	&format_attr_timer.attr,
	NULL
};

static ssize_t sources_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return pai_sources_show(buf);
}
static DEVICE_ATTR_RO(sources);

static ssize_t causes_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return pai_paths_show(buf);
}
static DEVICE_ATTR_RO(causes);

static ssize_t user_feeders_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", atomic_read(&pai_feeders));
}
static DEVICE_ATTR_RO(user_feeders);

static ssize_t user_lifted_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%ld\n", pai_probes_lifted());
}
static DEVICE_ATTR_RO(user_lifted);

static ssize_t time_source_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s %llu\n", pai_clock_name(), pai_clock_hz);
}
static DEVICE_ATTR_RO(time_source);

static ssize_t exercise_store(struct device *dev, struct device_attribute *attr, const char *buf,
			      size_t size)
{
	return capable(CAP_SYS_ADMIN) ? pai_exercise(buf) ?: (ssize_t)size : -EPERM;
}
static DEVICE_ATTR_WO(exercise);

static struct attribute *status[] = {
	&dev_attr_sources.attr,
	&dev_attr_causes.attr,
	&dev_attr_user_feeders.attr,
	&dev_attr_user_lifted.attr,
	&dev_attr_time_source.attr,
	&dev_attr_exercise.attr,
	NULL
};

const struct attribute_group *pai_attribute_groups[] = {
	&(const struct attribute_group){ .name = "events", .attrs = events },
	&(const struct attribute_group){ .name = "format", .attrs = formats },
	&(const struct attribute_group){ .attrs = status },
	&pai_hwsampling_group,
	NULL
};
