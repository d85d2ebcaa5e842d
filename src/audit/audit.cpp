#include "ashtrace/audit/audit.hpp"

#include "ashtrace/audit/costs.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/steps.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace {
namespace {

constexpr std::size_t kMostLinkedPeople = 150'000;

/// One attack's refusal of the data is no reason to withhold the others.
template <typename Attack>
auto unless_refused(const Attack& attack) -> decltype(attack()) {
  try {
    return attack();
  } catch (const InputError& error) {
    return {.why_not = formatted("The attack could not be run: {}.", error.what())};
  }
}

Part<LinkAudit> audit_linking(const Subject& subject) {
  if (subject.settings().are_people_trips) {
    return {.why_not =
                "The trips have no rider's ID, so a link between them can't be checked. Regular "
                "trips may still be tied to one person; audit the data with its riders' IDs."};
  }
  const Records& own = subject.own();
  const std::uint64_t seed = subject.settings().seed;
  const bool samples = own.people.size() > kMostLinkedPeople;
  const std::optional<Halves> halves =
      samples ? split_period(select_people(own, sample_people(own.people, kMostLinkedPeople, seed)))
              : split_period(own);
  if (!halves) {
    return {.why_not = "All rows have the same time, so there are no two periods to link."};
  }
  const Linkability linking = link_halves(*halves, {.seed = seed});
  if (linking.people == 0) {
    return {.why_not =
                "No ID appears in both halves of the period, so a link can't be checked. If the "
                "IDs are pseudonyms that change, audit the data with its lasting IDs."};
  }
  return {.result = LinkAudit{linking, halves->cut + own.clock.period_at(halves->cut).offset,
                              samples ? std::optional(kMostLinkedPeople) : std::nullopt}};
}

Part<Membership> audit_membership(const Subject& subject) {
  const AuditSettings& settings = subject.settings();
  return {.result = membership({subject.records(), settings.slot, settings.gaps}, {},
                               {.seed = settings.seed})};
}

}  // namespace

Audit audit_subject(const Subject& subject, const std::optional<HolderTable>& table,
                    bool tries_defences) {
  Audit audit;
  const AuditCosts costs(subject, table.has_value(), tries_defences);
  const SteppedProgress progress("Auditing");
  const auto step = [&](double cost, const auto& work) {
    return as_step(cost / costs.total(), work);
  };
  audit.singling_out = step(costs.singling_out, [&] { return assess_singling_out(subject); });
  audit.recovery = step(costs.recovery, [&] {
    return table ? audit_table(*table, subject.settings())
                 : unless_refused([&] { return audit_recovery(subject); });
  });
  if (audit.recovery.result && !why_no_recovery(subject)) {
    audit.recovery_sweeps =
        step(costs.sweeps, [&] { return sweep_recovery(subject, *audit.recovery.result); });
  }
  audit.linkability =
      step(costs.linking, [&] { return unless_refused([&] { return audit_linking(subject); }); });
  audit.membership = step(
      costs.membership, [&] { return unless_refused([&] { return audit_membership(subject); }); });
  if (tries_defences) {
    audit.defences = step(costs.defences, [&] { return audit_defences(subject); });
  }
  return audit;
}

}  // namespace ashtrace
