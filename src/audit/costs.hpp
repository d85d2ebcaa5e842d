#pragma once

#include "ashtrace/audit/subject.hpp"

namespace ashtrace {

/// The time that each part of an audit is likely to take, against the others: for the time left.
struct AuditCosts {
  AuditCosts(const Subject& subject, bool has_table, bool tries_defences);

  double total() const {
    return singling_out + recovery + sweeps + linking + membership + defences;
  }

  double singling_out;
  double recovery = 0;
  double sweeps = 0;
  double linking;
  double membership;
  double defences = 0;
};

}  // namespace ashtrace
