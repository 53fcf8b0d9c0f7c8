// The commands of mdadump. Each returns the exit status, or throws an mda::Error. command_line.cpp has their options.
#pragma once

#include <mda/tools/mdadump/invocation.h>

namespace mda::dump {

int run_summary(const Invocation& call);
int run_show(const Invocation& call);
int run_code(const Invocation& call);
int run_time(const Invocation& call);
int run_snapshot(const Invocation& call);
int run_record(const Invocation& call);
int run_ps(const Invocation& call);
int run_findings(const Invocation& call);
int run_diff(const Invocation& call);
int run_watch(const Invocation& call);
int run_metrics(const Invocation& call);
int run_merge(const Invocation& call);
int run_explain(const Invocation& call);
int run_compilations(const Invocation& call);
int run_allocations(const Invocation& call);
int run_specializations(const Invocation& call);

}  // namespace mda::dump
