#pragma once

#include "ashtrace/audit/recovery_audit.hpp"
#include "ashtrace/audit/trip_audit.hpp"
#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/io/trace_reader.hpp"

namespace ashtrace {

struct SubjectReading {
  Subject subject;
  /// Of the reading at the audit's resolution.
  ReadSummary summary;
};

/// Reads the traces as every other command does, and at the finest resolution that the files have.
SubjectReading read_subject(const TraceSource& source, AuditSettings settings);

/// Reads the traces at the places of a table.
Records read_onto(const Places& places, TraceSource traces);

/// Reads a table of trips again, with each trip's ends together.
Part<TripAudit> read_and_audit_trips(const TraceSource& source, const AuditSettings& settings);

/// Reads the holder's table, and the traces again at its places and slots.
HolderTable read_holder_table(CountsSource table, const TraceSource& traces);

}  // namespace ashtrace
