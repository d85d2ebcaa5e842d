#pragma once

#include <string>

#include "ashtrace/io/declared_domain.hpp"
#include "ashtrace/protect/private_flows.hpp"
#include "ashtrace/report/json.hpp"

namespace ashtrace {

/// What any private table's manifest says: the guarantee, and every measurement with all that an
/// accountant needs. It is made of public values alone. `kind` is "counts" or "flows", and the
/// release's "sha256" is null until it is written.
Json guarantee_json(const std::string& kind, const Budget& budget, PrivacyUnit unit,
                    const Domain& domain, const MeasuredTable& measured, const Levels& levels);

/// The manifest of `protect counts`, fit to publish.
Json manifest_json(const Budget& budget, const Domain& domain, Gaps gaps,
                   const PrivateCounts& counts);

/// And of `protect flows`. There is no `rule` for trips.
Json manifest_json(const Budget& budget, PrivacyUnit unit, const Domain& domain,
                   const std::optional<StayRule>& rule, const PrivateFlows& flows);

/// One source's total, caps and, for each span that has a cap, its periods' totals.
Json account_json(const std::string& source, const Account& account);
std::string account_text(const std::string& source, const Account& account);

}  // namespace ashtrace
