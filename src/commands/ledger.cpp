#include "ashtrace/commands/ledger.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/ledger.hpp"
#include "ashtrace/report/manifest_json.hpp"

namespace ashtrace {
namespace {

void change_cap(const LedgerOptions& options, const Ledger& ledger) {
  if (options.cap && options.remove_cap) {
    throw UsageError("give --cap or --remove-cap, not both");
  }
  if (!options.cap && (options.cap_delta || options.unit || (options.per && !options.remove_cap))) {
    throw UsageError("--cap-delta, --per and --unit go with --cap");
  }
  if (options.cap || options.remove_cap) {
    const PrivacyUnit unit = parse_privacy_unit(options.unit.value_or("person"));
    ledger.set_cap(
        options.source.value_or(kDefaultSource), parse_cap_span(options.per.value_or("lifetime")),
        options.cap ? std::optional(Cap{*options.cap, options.cap_delta, unit}) : std::nullopt);
  }
}

}  // namespace

Outcome run_ledger(const LedgerOptions& options) {
  const Ledger ledger(options.ledger);
  change_cap(options, ledger);
  // A mistyped name must not pass for a ledger with nothing spent.
  if (options.ledger && !std::filesystem::exists(ledger.path())) {
    throw InputError(
        formatted("there is no ledger {}; a release or a --cap creates one", ledger.path()));
  }
  Json sources = Json::array();
  std::string text;
  for (const auto& [source, account] : ledger.accounts()) {
    if (source == options.source.value_or(source)) {
      sources.push_back(account_json(source, account));
      text += account_text(source, account);
    }
  }
  if (text.empty()) {
    text =
        options.source ? formatted("It has no source '{}'.\n", *options.source) : "It is empty.\n";
  }
  return {formatted("The ledger is {}.\n", ledger.path()) + text,
          to_text({{"path", ledger.path()}, {"sources", std::move(sources)}})};
}

}  // namespace ashtrace
